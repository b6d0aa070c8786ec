//! An import: every file is read and checked, and only then is the store touched.

pub(super) mod files;
mod merge;
mod reader;
mod source_digest;

use std::io::{BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;

pub(super) use merge::{Extras, Merger};
pub(super) use reader::Reader;

use super::backup::Backup;
use super::import_report::ImportReport;
use crate::base::problem::{Problem, refuse};
use crate::reminder::Details;
use crate::sources::taskwarrior;
use crate::store::Access;
use crate::system::context::Context;
use files::{KINDS, Opened};

pub(crate) struct Import<'a> {
    pub files: &'a [PathBuf],
    /// The tags and warnings that are given to everything.
    pub extras: &'a Details,
    pub is_dry_run: bool,
    /// Is called with the stage and the number of items done.
    pub progress: &'a dyn Fn(&str, usize),
}

impl Import<'_> {
    pub(crate) fn run(&self, context: &Context) -> Result<ImportReport> {
        let setting = context.setting()?;
        let mut reader = Reader::new(&setting);
        let mut backups = Vec::new();
        for path in self.files {
            self.read(path, &mut reader, &mut backups, context).map_err(|problem| problem.about(path.display()))?;
        }
        let (events, unused) = reader.finish()?;
        let store = super::open_even_if_lost(context, if self.is_dry_run { Access::Existing } else { Access::Create })?;
        // Ticks are held off, since one could not record what it had sent during a long write, and would send it again.
        let lock = if context.db.exists() { Some(context.job_file().wait_for_lock(context.now())?) } else { None };
        let progress = |stage: &str, done: usize| {
            if let Some(lock) = &lock
                && done.is_multiple_of(10_000)
            {
                lock.show_progress();
            }
            (self.progress)(stage, done);
        };
        let mut report = ImportReport::default();
        if self.is_dry_run {
            report.would_add = Some(Vec::new());
        }
        let work = || {
            for backup in backups {
                backup.restore(&store, self.extras, &context.view()?, &mut report, &progress)?;
            }
            let mut merger = Merger::new(&store, Extras::ForAll(self.extras), context.view()?, &mut report)?;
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
        report.problems.extend(unused);
        Ok(report)
    }

    /// Reads one argument. A backup is added to `backups`, and anything else goes to the reader.
    fn read(
        &self,
        path: &Path,
        reader: &mut Reader,
        backups: &mut Vec<Backup>,
        context: &Context,
    ) -> Result<(), Problem> {
        let documents = if path.is_dir() {
            files::in_folder(path)?
        } else {
            let file = Opened::path(path)?;
            let start = file.start.trim_ascii_start();
            if start.starts_with(b"{") && !taskwarrior::is_export(start) {
                let stream = BufReader::with_capacity(1 << 16, Cursor::new(file.start).chain(file.rest));
                backups.push(Backup::read(stream, context, self.progress)?);
                return Ok(());
            }
            file.documents()?
        };
        if documents.is_empty() {
            return Err(refuse("it has no .ics or .vcf file").hint(KINDS));
        }
        for document in documents {
            reader.read(document, |done| (self.progress)("read", done))?;
        }
        Ok(())
    }
}
