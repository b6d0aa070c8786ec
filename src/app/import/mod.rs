//! An import: every file is read and checked, and only then is the store touched.

mod files;
mod merge;
mod report;

use std::path::PathBuf;

use anyhow::Result;

pub use merge::Merger;
pub use report::Report;

use crate::reminder::Details;
use crate::store::Access;
use crate::system::context::Context;

pub struct Import<'a> {
    pub files: &'a [PathBuf],
    /// The tags and warnings that are given to everything.
    pub extras: &'a Details,
    pub is_dry_run: bool,
    /// Is told the stage, and how many items it has done.
    pub progress: &'a dyn Fn(&str, usize),
}

impl Import<'_> {
    pub fn run(&self, context: &Context) -> Result<Report> {
        let files::Read { backups, events, problems } = files::read(self.files, context, self.progress)?;
        let store = super::open_anew(context, if self.is_dry_run { Access::Existing } else { Access::Create })?;
        // A tick that had sent something could not record it during a long write, and would send it again.
        let lock = context.db.exists().then(|| context.heartbeat().wait_for_lock(context.now())).transpose()?;
        let progress = |stage: &str, done: usize| {
            if done.is_multiple_of(10_000) {
                lock.iter().for_each(|lock| lock.show_progress());
            }
            (self.progress)(stage, done);
        };
        let mut report = Report::default();
        let work = || {
            for backup in backups {
                backup.restore(&store, self.extras, &context.view()?, &mut report, &progress)?;
            }
            let mut merger = Merger::new(&store, self.extras, context.view()?, &mut report)?;
            for (done, event) in events.into_iter().enumerate() {
                progress("stored", done);
                merger.merge(event)?;
            }
            Ok(())
        };
        if self.is_dry_run {
            store.read(work)?
        } else {
            super::change::commit(&store, "import", context.now(), work)?
        }
        report.problems.extend(problems);
        Ok(report)
    }
}
