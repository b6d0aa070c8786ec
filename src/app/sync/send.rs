//! Makes the writes that a round has worked out, and notes in the store which of them the server has accepted.

use std::collections::BTreeSet;

use anyhow::Result;

use super::report::{SyncReport, Transfer};
use crate::base::problem::Problem;
use crate::base::text::shorten;
use crate::dav::{TaskList, Written};
use crate::net::Outage;
use crate::store::Store;
use crate::zone::Instant;

/// How many writes are noted in one transaction. One that is not noted is recognised when it is read back.
const BATCH: usize = 50;

/// One request that changes an item on the server.
pub(super) struct ServerWrite {
    pub name: String,
    pub kind: WriteKind,
    /// What the report says once the server has accepted it.
    pub moved: Transfer,
}

pub(super) enum WriteKind {
    /// Writes a task. `link` and `look_at` are saved once the server has accepted it.
    Put { etag: Option<String>, body: String, link: String, look_at: Option<Instant> },
    /// Deletes a task. `kept_link` is the link to remember afterwards, with the time at which to forget it.
    Delete { etag: String, is_foreign: bool, kept_link: Option<(String, Instant)> },
    /// Replaces the task of an erased reminder by a marker.
    Mark { etag: Option<String>, body: String },
}

#[derive(Default)]
pub(super) struct SendResult {
    /// The items that were not written, since they had changed on the server.
    pub outdated: BTreeSet<String>,
    pub outage: Option<Outage>,
}

impl ServerWrite {
    pub(super) fn deletes_a_foreign_task(&self) -> bool {
        matches!(self.kind, WriteKind::Delete { is_foreign: true, .. })
    }

    fn send(&self, list: &dyn TaskList) -> Result<Written, Outage> {
        match &self.kind {
            WriteKind::Put { etag, body, .. } | WriteKind::Mark { etag, body } => {
                list.put(&self.name, etag.as_deref(), body)
            }
            WriteKind::Delete { etag, .. } => list.delete(&self.name, etag),
        }
    }

    fn note_accepted(&self, new_etag: Option<&str>, store: &Store) -> Result<()> {
        let name = &self.name;
        match &self.kind {
            WriteKind::Put { link, look_at, .. } => store.note_sent(name, new_etag, link, *look_at),
            WriteKind::Delete { kept_link: Some((link, until)), .. } => store.note_deleted(name, link, *until),
            WriteKind::Delete { kept_link: None, .. } => store.drop_mirrored(name),
            WriteKind::Mark { .. } => store.note_marked(name, new_etag),
        }
    }

    fn rejection(&self, reason: Problem) -> Problem {
        let id = self.moved.id.map(|id| format!("#{id} ")).unwrap_or_default();
        let message = shorten(&self.moved.message, 60);
        let cause = format!("the server rejected {id}\"{message}\", as {reason}");
        Problem { cause, ..reason }
    }
}

/// Makes the writes in order, until the last or until an outage.
pub(super) fn send(
    writes: &[ServerWrite],
    list: &dyn TaskList,
    store: &Store,
    report: &mut SyncReport,
    progress: &dyn Fn(&str, usize, usize),
) -> Result<SendResult> {
    let mut result = SendResult::default();
    for (index, batch) in writes.chunks(BATCH).enumerate() {
        let mut accepted = Vec::new();
        for (done, write) in batch.iter().enumerate() {
            progress("sent", index * BATCH + done, writes.len());
            match write.send(list) {
                Ok(Written::Accepted(etag)) => {
                    accepted.push((write, etag));
                    report.sent.push(write.moved.clone());
                }
                Ok(Written::Outdated) => {
                    result.outdated.insert(write.name.clone());
                }
                Ok(Written::Rejected(reason)) => report.problems.push(write.rejection(reason)),
                Err(outage) => {
                    result.outage = Some(outage);
                    break;
                }
            }
        }
        store.write(|| {
            for (write, etag) in &accepted {
                write.note_accepted(etag.as_deref(), store)?;
            }
            Ok(())
        })?;
        if result.outage.is_some() {
            break;
        }
    }
    Ok(result)
}
