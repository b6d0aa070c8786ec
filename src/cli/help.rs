//! The layout of the help: examples first, and the commands in groups.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

const EXAMPLES_FIRST: &str = "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n";

const GROUPS: [(&str, &[&str]); 5] = [
    ("Everyday", &["add", "remind", "list", "today", "done", "snooze", "review", "undo", "redo"]),
    ("Changing a reminder", &["edit", "skip", "move", "pause", "resume", "stop", "rm"]),
    (
        "Looking",
        &[
            "show", "open", "next", "overdue", "tomorrow", "week", "agenda", "cal", "history", "report", "status",
            "when", "holidays",
        ],
    ),
    ("Setting up", &["install", "phone", "doctor", "tick", "uninstall", "completions"]),
    ("Other machines and programs", &["sync", "follow", "unfollow", "import", "export"]),
];

const WIDTH: usize = 100;
const NAME_WIDTH: usize = 13;

/// Gives the program and each of its commands their help templates.
pub(super) fn laid_out(whole: Command) -> Command {
    let header = *whole.get_styles().get_header();
    // A command has no description until it is built.
    let mut built = whole.clone();
    built.build();
    let template = format!("{EXAMPLES_FIRST}{}{header}Options:{header:#}\n{{options}}", commands(&built).ansi());
    let of_each = format!("{EXAMPLES_FIRST}{{all-args}}{{after-help}}");
    whole.help_template(template).mut_subcommands(|command| command.help_template(&of_each))
}

/// Lists the commands under the headings of `GROUPS`, which clap cannot do by itself.
fn commands(whole: &Command) -> StyledStr {
    let header = whole.get_styles().get_header();
    let literal = whole.get_styles().get_literal();
    let width = terminal_size::terminal_size().map_or(WIDTH, |(width, _)| usize::from(width.0).clamp(40, WIDTH));
    // Writing to a string cannot fail.
    let mut text = StyledStr::new();
    for (heading, names) in GROUPS {
        let _ = writeln!(text, "{header}{heading}:{header:#}");
        for command in names.iter().filter_map(|name| whole.find_subcommand(name)) {
            let aliases: String = command.get_visible_aliases().map(|alias| format!(" [{alias}]")).collect();
            let about = format!("{}{aliases}", command.get_about().map(ToString::to_string).unwrap_or_default());
            let about = textwrap::wrap(&about, width - NAME_WIDTH - 2).join(&format!("\n  {:NAME_WIDTH$}", ""));
            let _ = writeln!(text, "  {literal}{:NAME_WIDTH$}{literal:#}{about}", command.get_name());
        }
        text.push_str("\n");
    }
    text
}
