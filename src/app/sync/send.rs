//! Writes to the server what a round has worked out, and notes what it took.

use std::collections::BTreeSet;

use anyhow::Result;

use super::report::{Moved, Report};
use crate::base::problem::Problem;
use crate::base::text::shorten;
use crate::dav::{TaskList, Written};
use crate::net::Outage;
use crate::store::Store;
use crate::zone::Instant;

/// How many writes are noted in one transaction. One that is not noted is recognised when it is read back.
const BATCH: usize = 50;

pub enum Outgoing {
    /// `link` and `look_at` are to be saved once the server has taken it.
    Put { name: String, etag: Option<String>, body: String, link: String, look_at: Option<Instant>, moved: Moved },
    /// `is_foreign` is whether no nudj has ever written the task. `kept` is the link to save, and until when.
    Delete { name: String, etag: String, is_foreign: bool, kept: Option<(String, Instant)>, moved: Moved },
    /// The marker of an erased reminder.
    Mark { name: String, etag: Option<String>, body: String, moved: Moved },
}

#[derive(Default)]
pub struct Sending {
    /// The items that had changed on the server.
    pub outdated: BTreeSet<String>,
    pub outage: Option<Outage>,
}

impl Outgoing {
    pub fn parts(&self) -> (&String, &Moved) {
        let (Self::Put { name, moved, .. } | Self::Delete { name, moved, .. } | Self::Mark { name, moved, .. }) = self;
        (name, moved)
    }

    fn send(&self, list: &dyn TaskList) -> Result<Written, Outage> {
        match self {
            Self::Put { name, etag, body, .. } | Self::Mark { name, etag, body, .. } => {
                list.put(name, etag.as_deref(), body)
            }
            Self::Delete { name, etag, .. } => list.delete(name, etag),
        }
    }

    fn note(&self, etag: Option<&str>, store: &Store) -> Result<()> {
        match self {
            Self::Put { name, link, look_at, .. } => store.note_sent(name, etag, link, *look_at),
            Self::Delete { name, kept: Some((link, until)), .. } => store.note_deleted(name, link, *until),
            Self::Delete { name, kept: None, .. } => store.drop_mirrored(name),
            Self::Mark { name, .. } => store.note_marked(name, etag),
        }
    }
}

pub fn send(
    all: &[Outgoing],
    list: &dyn TaskList,
    store: &Store,
    report: &mut Report,
    progress: &dyn Fn(&str, usize, usize),
) -> Result<Sending> {
    let mut sending = Sending::default();
    for (index, batch) in all.chunks(BATCH).enumerate() {
        let mut taken = Vec::new();
        for (done, outgoing) in batch.iter().enumerate() {
            progress("sent", index * BATCH + done, all.len());
            let (name, moved) = outgoing.parts();
            match outgoing.send(list) {
                Ok(Written::Accepted(etag)) => {
                    taken.push((outgoing, etag));
                    report.sent.push(moved.clone());
                }
                Ok(Written::Outdated) => _ = sending.outdated.insert(name.clone()),
                Ok(Written::Rejected(problem)) => {
                    let id = moved.id.map(|id| format!("#{id} ")).unwrap_or_default();
                    let message = shorten(&moved.message, 60);
                    let cause = format!("the server rejected {id}\"{message}\", as {problem}");
                    report.problems.push(Problem { cause, ..problem });
                }
                Err(outage) => {
                    sending.outage = Some(outage);
                    break;
                }
            }
        }
        store.write(|| taken.iter().try_for_each(|(outgoing, etag)| outgoing.note(etag.as_deref(), store)))?;
        if sending.outage.is_some() {
            break;
        }
    }
    Ok(sending)
}
