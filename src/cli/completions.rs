use anyhow::Result;

use crate::ui::Ui;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

/// Print the script that completes commands, flags, ids, tags and zones in a shell
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj completions bash > ~/.local/share/bash-completion/completions/nudj",
    "nudj completions zsh > ~/.zfunc/_nudj    # a folder in $fpath",
    "nudj completions fish > ~/.config/fish/completions/nudj.fish",
))]
pub(super) struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub(super) fn run(self, ui: &mut Ui) -> Result<()> {
        let script = match self.shell {
            Shell::Bash => include_str!("../../completions/nudj.bash"),
            Shell::Zsh => include_str!("../../completions/_nudj"),
            Shell::Fish => include_str!("../../completions/nudj.fish"),
        };
        if ui.json { ui.value(&script) } else { ui.raw(script) }
    }
}
