//! Writing the store out, as a calendar or as a backup. Both save what they can of a damaged database.

use anyhow::Result;

use super::backup;
use crate::base::problem::{Problem, fail};
use crate::ical;
use crate::store::{self, Access, Store};
use crate::system::context::Context;
use crate::zone::Instant;

pub(crate) struct Exporter(Store);

pub(crate) struct CalendarExport {
    pub text: String,
    /// What iCalendar cannot say.
    pub losses: Vec<String>,
    pub bad_rows: Vec<Problem>,
}

impl Exporter {
    pub(crate) fn open(context: &Context) -> Result<Self> {
        let store = super::open(context, Access::Existing)?;
        if !store::has_content(&context.db) {
            let cause = format!("there is no database at {}, so there is nothing to export", context.db.display());
            return Err(fail(cause).into());
        }
        Ok(Self(store))
    }

    /// The backup, which reads the store only while it is being serialised.
    pub(crate) fn backup(&self) -> backup::Export<'_> {
        backup::Export::new(&self.0)
    }

    pub(crate) fn calendar(&self, now: Instant) -> CalendarExport {
        // A damaged store may have lost its id.
        let mut writer = ical::Writer::new(now, self.0.id().unwrap_or_default());
        let mut bad_rows = Vec::new();
        for row in self.0.salvage_reminders(now) {
            match row {
                Ok(reminder) => writer.add(&reminder),
                Err(problem) => bad_rows.push(problem),
            }
        }
        let (text, losses) = writer.finish();
        CalendarExport { text, losses, bad_rows }
    }
}
