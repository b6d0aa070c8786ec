use anyhow::Result;

use super::exit::Reported;
use crate::app::{doctor, repair};
use crate::base::english::{count, date, list};
use crate::base::text::one_line;
use crate::store::Repaired;
use crate::system::context::Context;
use crate::ui::{BAD, GOOD, Ui};

/// Check that reminders will reach you, and say how to mend what would stop them
///
/// Channels are tried with the environment that the scheduled job has, not with this shell's. The exit status is 1 if
/// there is a problem.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj doctor", "nudj doctor --notify", "nudj doctor --repair"))]
pub(super) struct Args {
    /// Also send a test through each channel
    #[arg(long)]
    notify: bool,

    /// If the database is damaged or gone, make a new one of all that can be read, and of its newest daily copy
    #[arg(long, conflicts_with = "notify")]
    repair: bool,

    /// What `doctor` runs in that environment
    #[arg(long, hide = true)]
    as_job: Option<doctor::Trial>,

    /// As for `tick`
    #[arg(long, hide = true)]
    own_bus: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if let Some(trial) = self.as_job {
            let checks = doctor::as_job(context, trial, self.own_bus);
            return ui.value(&checks);
        }
        if self.repair {
            return print_repair(repair::repair(context)?, context, ui);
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

fn print_repair(repaired: Option<Repaired>, context: &Context, ui: &mut Ui) -> Result<()> {
    if ui.json {
        return ui.value(&repaired);
    }
    let Some(Repaired { set_aside, reminders, history_rows, incomplete, copy }) = repaired else {
        return ui.line("The database is not damaged, and is left as it is");
    };
    let mut lines = vec![format!("kept {} and {}", count(reminders, "reminder"), count(history_rows, "history row"))];
    if let Some(path) = set_aside {
        lines.push(format!("the damaged file is now {}", path.display()));
    }
    if let Some(day) = copy {
        let age = match (context.view()?.today() - day).num_days() {
            ..=0 => "today".to_owned(),
            days => format!("{} ago", count(days, "day")),
        };
        lines.push(format!(
            "took what was lost of the {} from the copy of {} ({age})",
            list(&incomplete, "and"),
            date(day)
        ));
        lines.push("what was added or answered there since then is not back, unless a sync brings it".into());
    } else if reminders == 0 && incomplete.contains(&"reminders") {
        lines.push("lost all the reminders".into());
    } else if !incomplete.is_empty() {
        lines.push(format!("could not read all of the {}", list(&incomplete, "and")));
    }
    ui.changes("Repaired the database", &lines)?;
    if incomplete.contains(&"reminders") {
        ui.hint("importing a backup adds any reminders that are missing: nudj import backup.json");
    }
    Ok(())
}
