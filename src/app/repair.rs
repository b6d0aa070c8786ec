//! Notices a database that is damaged or gone, and rebuilds it for `doctor --repair`.

use anyhow::{Context as _, Result};

use crate::base::problem::{Problem, fail};
use crate::store::{self, Copies, DailyCopy, Repaired, is_damage};
use crate::system::context::Context;
use crate::system::job_file::Stamp;

pub(crate) fn newest_copy(context: &Context) -> Option<DailyCopy> {
    let today = context.machine_today();
    Copies::of(&context.db).all(today).into_iter().next()
}

/// The problem to report if the database is gone or empty, although a daily copy shows that there was one.
pub(crate) fn loss(context: &Context) -> Option<Problem> {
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
pub(crate) fn damage(context: &Context) -> Result<Option<String>> {
    match super::open(context, store::Access::Existing).and_then(|store| store.damage()) {
        Ok(faults) => Ok(faults.into_iter().next()),
        Err(error) if is_damage(&error) => Ok(Some(Problem::from(&error).cause)),
        Err(error) => Err(error),
    }
}

/// Rebuilds the database from all that can be read and from its newest copy. `None` if it is sound.
pub(crate) fn repair(context: &Context) -> Result<Option<Repaired>> {
    let db = &context.db;
    let copy = newest_copy(context);
    let is_lost = !store::has_content(db) || (store::is_foreign(db) && copy.is_some());
    if !is_lost && damage(context)?.is_none() {
        return Ok(None);
    }
    let job_file = context.job_file();
    // With neither a file nor a copy, the folder for the lock may be missing too. There is nothing to repair then.
    let _lock = if copy.is_some() || db.exists() { Some(job_file.wait_for_lock(context.now())?) } else { None };
    let repaired = rebuild(copy.as_ref(), context).with_context(|| format!("cannot repair {}", db.display()))?;
    // A sync brings lost answers back, so they need noting only where there is none.
    if repaired.incomplete.contains(&"history") && repaired.copy.is_some() && context.config().sync.is_none() {
        note_lost_answers(context)?;
    }
    job_file.clear_failure();
    job_file.clear_stamps(&[Stamp::AlarmSent]);
    Ok(Some(repaired))
}

/// Salvages the database. If nothing of it can be read, the copy takes its place.
fn rebuild(copy: Option<&DailyCopy>, context: &Context) -> Result<Repaired> {
    let suffix = format!("damaged-{}", context.now().date_naive());
    if let Some(repaired) = store::repair(&context.db, &suffix, copy)? {
        return Ok(repaired);
    }
    let Some(copy) = copy else {
        return Err(fail("nothing of it can be read, and it has no copy")
            .hint("move it away if it is there, and restore a backup with `nudj import`")
            .into());
    };
    store::restore(&context.db, &suffix, copy)
}

/// Records, for each reminder that is due, that the answers given since the copy was made may be missing.
fn note_lost_answers(context: &Context) -> Result<()> {
    let store = super::open(context, store::Access::Existing)?;
    let now = context.now();
    store.write(|| {
        for mut reminder in store.all(store::Selection::Awake(now), now)?.into_iter().flatten() {
            reminder.note_lost_answers(now);
            store.update(&reminder)?;
        }
        Ok(())
    })
}
