use anyhow::Result;

use crate::app;
use crate::base::english::count;
use crate::dav;
use crate::install::{Job, Scheduler, desktop_entry};
use crate::system::context::Context;
use crate::system::job_file::Stamp;
use crate::ui::Ui;

/// Have `nudj tick` run each minute
///
/// This sets up a systemd user timer where a user manager runs, and otherwise adds one line to your crontab. With a
/// [sync] or an [ntfy] table in the config file, a second job runs `nudj sync`. It is safe to run again, and must be
/// run again if the program or the database moves.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj install", "nudj install --scheduler cron --dry-run"))]
pub(super) struct Args {
    /// The scheduler to use [default: systemd if it is running, else cron]
    #[arg(long)]
    scheduler: Option<Scheduler>,

    /// Print what would be written, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if let Some(sync) = &context.config().sync {
            dav::checked_url(&sync.url)?;
        }
        let sync = context.config().sync_minutes();
        let job = Job::new(&context.db, &context.config_path, sync)?;
        let scheduler = self.scheduler.unwrap_or_else(Scheduler::best);
        let plan = scheduler.plan(&job)?;
        let mut changes = Vec::new();
        if !self.dry_run {
            changes = install(scheduler, &job, context)?;
            changes.extend(uninstall_others(scheduler, ui)?);
            if let Some(problem) = app::doctor::reach(scheduler.installed()?.as_ref(), context) {
                ui.warning(&problem.cause);
                for hint in &problem.hints {
                    ui.hint(hint);
                }
            }
        }
        if ui.json {
            let files: Vec<_> =
                plan.iter().map(|(path, text)| serde_json::json!({ "path": path, "text": text })).collect();
            return ui.value(&serde_json::json!({ "scheduler": scheduler, "changes": changes, "files": files }));
        }
        if self.dry_run {
            for (path, text) in &plan {
                ui.raw(&format!("# {}\n{text}", path.display()))?;
            }
            return Ok(());
        }
        let heading = if changes.is_empty() { "Already installed; nothing changed" } else { "Installed" };
        let sync =
            sync.map(|minutes| format!(", and `nudj sync` every {}", count(minutes, "minute"))).unwrap_or_default();
        ui.changes(&format!("{heading}: {scheduler} runs `nudj tick` each minute{sync}"), &changes)?;
        ui.hint("to check that a notification gets through: nudj doctor --notify");
        Ok(())
    }
}

/// Installs the job with all that it needs, and returns a line for each thing that changed.
fn install(scheduler: Scheduler, job: &Job, context: &Context) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    let is_new = !context.db.exists();
    app::create_the_database(context)?;
    if is_new {
        changes.push(format!("created {}", job.db));
    }
    changes.extend(scheduler.install(job)?);
    if let Some(change) = desktop_entry::install()? {
        changes.push(change);
    }
    context.job_file().set_stamp(Stamp::Installed, context.now());
    stamp_the_sync_job(context);
    Ok(changes)
}

/// Records whether the job that was just installed runs `nudj sync`.
fn stamp_the_sync_job(context: &Context) {
    match context.config().sync_minutes() {
        Some(_) => context.job_file().of_sync().set_stamp(Stamp::Installed, context.now()),
        None => context.job_file().of_sync().clear_stamps(&[Stamp::Installed]),
    }
}

/// Removes the job of any other scheduler, since one is enough. A scheduler that cannot be used here is no error.
fn uninstall_others(chosen: Scheduler, ui: &mut Ui) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    for other in Scheduler::ALL {
        if other == chosen || !matches!(other.installed(), Ok(Some(_))) {
            continue;
        }
        if other.is_in_reach() {
            changes.extend(other.uninstall()?);
        } else {
            ui.note(format!(
                "the {other} job is left as it is, since its manager does not answer here; two jobs do no harm"
            ));
        }
    }
    Ok(changes)
}

/// Gives the scheduler that already runs this database's ticks the sync job that the config file needs.
/// Says whether there is such a scheduler.
pub(super) fn update_the_sync_job(context: &Context) -> Result<bool> {
    for scheduler in Scheduler::ALL {
        let Ok(Some(installed)) = scheduler.installed() else { continue };
        let Some(job) = installed.job else { continue };
        if context.db.to_str() == Some(&job.db) && context.config_path.to_str() == Some(&job.config) {
            scheduler.install(&Job { sync_minutes: context.config().sync_minutes(), ..job })?;
            stamp_the_sync_job(context);
            return Ok(true);
        }
    }
    Ok(false)
}
