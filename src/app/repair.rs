//! A database that is damaged or gone, and `doctor --repair`.

use anyhow::{Context as _, Result};

use crate::base::problem::{Problem, fail};
use crate::store::{self, Copies, DailyCopy, Repaired, is_damage};
use crate::system::context::Context;
use crate::system::job_file::Stamp;

pub fn newest_copy(context: &Context) -> Option<DailyCopy> {
    let today = context.zones.machine().unwrap_or_default().wall(context.now()).date();
    Copies::of(&context.db).all(today).into_iter().next()
}

/// The problem, if the database is gone or empty though it has had a copy made.
pub fn loss(context: &Context) -> Option<Problem> {
    if store::has_content(&context.db) {
        return None;
    }
    let copy = newest_copy(context)?;
    let what = if context.db.exists() { "has been emptied" } else { "is gone" };
    let folder = Copies::of(&context.db).folder;
    let problem = fail(format!("the database {what}: {}", context.db.display()));
    let problem = problem.hint(format!("to bring back its copy of {}: nudj doctor --repair", copy.day));
    Some(problem.hint(format!("to begin with none, delete {}", folder.display())))
}

/// What SQLite finds wrong with the file, if anything.
pub fn damage(context: &Context) -> Result<Option<String>> {
    match super::open(context, store::Access::Existing).and_then(|store| store.damage()) {
        Ok(faults) => Ok(faults.into_iter().next()),
        Err(error) if is_damage(&error) => Ok(Some(Problem::from(&error).cause)),
        Err(error) => Err(error),
    }
}

/// Rebuilds the database from all that can be read and from its newest copy. `None` if it is sound.
pub fn repair(context: &Context) -> Result<Option<Repaired>> {
    let (db, copy) = (&context.db, newest_copy(context));
    let is_lost = !store::has_content(db) || store::is_foreign(db) && copy.is_some();
    if !is_lost && damage(context)?.is_none() {
        return Ok(None);
    }
    let job_file = context.job_file();
    let suffix = format!("damaged-{}", context.now().date_naive());
    let mend = || match (store::repair(db, &suffix, copy.as_ref())?, &copy) {
        (Some(repaired), _) => Ok(repaired),
        (None, Some(copy)) => store::restore(db, &suffix, copy),
        (None, None) => Err(fail("nothing of it can be read, and it has no copy")
            .hint("move it away if it is there, and restore a backup with `nudj import`")
            .into()),
    };
    // With no folder there is no lock, and nothing to repair.
    let _lock = if copy.is_some() || db.exists() { Some(job_file.wait_for_lock(context.now())?) } else { None };
    let repaired = mend().with_context(|| format!("cannot repair {}", db.display()))?;
    // With a sync, the answers come back.
    if repaired.incomplete.contains(&"history") && repaired.copy.is_some() && context.config().sync.is_none() {
        let (store, now) = (super::open(context, store::Access::Existing)?, context.now());
        store.write(|| {
            for mut reminder in store.all(store::Which::Awake(now), now)?.into_iter().flatten() {
                reminder.note_lost_answers(now);
                store.update(&reminder)?;
            }
            Ok(())
        })?;
    }
    job_file.clear_failure();
    job_file.clear_stamps(&[Stamp::AlarmTold]);
    Ok(Some(repaired))
}
