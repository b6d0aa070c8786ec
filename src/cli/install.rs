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
/// This sets up a systemd user timer where a user manager runs, and otherwise adds one line to your crontab. With a [sync]
/// or an [ntfy] table in the config file, a second job runs `nudj sync`. It is safe to run again, and must be run again if the
/// program or the database moves.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj install", "nudj install --scheduler cron --dry-run"))]
pub struct Args {
    /// The scheduler to use [default: systemd if it is running, else cron]
    #[arg(long)]
    scheduler: Option<Scheduler>,

    /// Print what would be written, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        context.config().sync.as_ref().map(|sync| dav::checked_url(&sync.url)).transpose()?;
        let sync = context.config().sync_minutes();
        let job = Job::new(&context.db, &context.config_path, sync)?;
        let scheduler = self.scheduler.unwrap_or_else(Scheduler::best);
        let plan = scheduler.plan(&job)?;
        let mut changes = Vec::new();
        if !self.dry_run {
            let is_new = !context.db.exists();
            app::create_the_database(context)?;
            changes.extend(is_new.then(|| format!("created {}", job.db)));
            changes.extend(scheduler.install(&job)?);
            changes.extend(desktop_entry::install()?);
            context.job_file().set_stamp(Stamp::Installed, context.now());
            match sync {
                Some(_) => context.job_file().of_sync().set_stamp(Stamp::Installed, context.now()),
                None => context.job_file().of_sync().clear_stamps(&[Stamp::Installed]),
            }
            // One job is enough. The other scheduler need not even be usable.
            let is_other = |other: &Scheduler| *other != scheduler && matches!(other.installed(), Ok(Some(_)));
            for other in Scheduler::ALL.into_iter().filter(is_other) {
                if other.is_in_reach() {
                    changes.extend(other.uninstall()?);
                } else {
                    ui.note(format!(
                        "the {other} job is left as it is, since its manager does not answer here; two jobs do no harm"
                    ));
                }
            }
        }
        let out_of_reach =
            if self.dry_run { None } else { app::doctor::reach(scheduler.installed()?.as_ref(), context) };
        if let Some(problem) = &out_of_reach {
            ui.warning(&problem.cause);
            problem.hints.iter().for_each(|hint| ui.hint(hint));
        }
        if ui.json {
            let files: Vec<_> =
                plan.iter().map(|(path, text)| serde_json::json!({ "path": path, "text": text })).collect();
            return ui.value(&serde_json::json!({ "scheduler": scheduler, "changes": changes, "files": files }));
        }
        if self.dry_run {
            return plan.iter().try_for_each(|(path, text)| ui.raw(&format!("# {}\n{text}", path.display())));
        }
        let heading = if changes.is_empty() { "Already installed; nothing changed" } else { "Installed" };
        let sync =
            sync.map(|minutes| format!(", and `nudj sync` every {}", count(minutes, "minute"))).unwrap_or_default();
        ui.changes(&format!("{heading}: {scheduler} runs `nudj tick` each minute{sync}"), &changes)?;
        ui.hint("to check that a notification gets through: nudj doctor --notify");
        Ok(())
    }
}

/// Gives the scheduler that already runs this database's ticks the sync job that the config file needs.
/// Says whether there is such a scheduler.
pub fn update_the_sync_job(context: &Context) -> Result<bool> {
    for scheduler in Scheduler::ALL {
        let Some(job) = scheduler.installed().ok().flatten().and_then(|installed| installed.job) else { continue };
        if context.db.to_str() == Some(&job.db) && context.config_path.to_str() == Some(&job.config) {
            scheduler.install(&Job { sync_minutes: context.config().sync_minutes(), ..job })?;
            context.job_file().of_sync().set_stamp(Stamp::Installed, context.now());
            return Ok(true);
        }
    }
    Ok(false)
}
