use anyhow::Result;

use super::Reported;
use crate::app::doctor;
use crate::base::text::one_line;
use crate::system::context::Context;
use crate::ui::{BAD, GOOD, Ui};

/// Check that reminders will reach you, and say how to mend what would stop them
///
/// Channels are tried with the environment that the scheduled job has, not with this shell's. The exit status is 1 if
/// there is a problem.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj doctor", "nudj doctor --notify"))]
pub struct Args {
    /// Also send a test through each channel
    #[arg(long)]
    notify: bool,

    /// What `doctor` runs in that environment
    #[arg(long, hide = true)]
    as_job: bool,

    /// As for `tick`
    #[arg(long, hide = true)]
    own_bus: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if self.as_job {
            let checks = doctor::as_job(context, self.notify, self.own_bus);
            return ui.value(&checks);
        }
        let checks = doctor::examine(context, self.notify);
        if ui.json {
            ui.value(&checks)?;
        } else {
            for check in &checks {
                let verdict = if check.ok { ui.paint(GOOD, "ok     ") } else { ui.paint(BAD, "problem") };
                let fix = check.fix.as_deref().map(|fix| format!("\nfix: {}", one_line(fix))).unwrap_or_default();
                ui.hanging(&format!("{verdict}  {:9}  ", check.name), &format!("{}{fix}", one_line(&check.detail)))?;
            }
        }
        if checks.iter().all(|check| check.ok) { Ok(()) } else { Err(Reported.into()) }
    }
}
