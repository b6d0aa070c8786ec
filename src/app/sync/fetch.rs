//! Reads what has changed on the server, and stores it with each item for a round to merge.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::EVERY_SYNC;
use super::report::left_alone;
use crate::base::problem::{Fault, Problem};
use crate::dav::{Cursor, Fetched, Listed, TaskList};
use crate::net::Outage;
use crate::store::{Mirrored, News, Presence, Store};

/// How many items one request asks for.
const BATCH: usize = 100;

/// A round stops reading once it has this much, and leaves the rest to the next round.
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Downloads {
    items: Vec<(String, Fetched)>,
    /// Where the next listing starts, if every change in this one has been read.
    pub cursor: Option<Cursor>,
    /// Some changes were left for the next round.
    pub has_more: bool,
    pub problems: Vec<Problem>,
}

impl Downloads {
    /// Reads the items that have changed since the `cursor`, and the `outdated` ones whatever the listing says. `known`
    /// has the ETag of each item that the server is taken to have. What was read before an outage is kept.
    pub(super) fn fetch(
        &mut self,
        list: &dyn TaskList,
        cursor: &Cursor,
        known: &BTreeMap<String, Option<String>>,
        outdated: BTreeSet<String>,
        progress: &dyn Fn(&str, usize, usize),
    ) -> Result<(), Outage> {
        let mut listing = list.list(cursor)?;
        for (name, etag) in known {
            let unlisted = if listing.is_whole { Listed::Gone } else { Listed::Present(etag.clone()) };
            listing.items.entry(name.clone()).or_insert(unlisted);
        }
        let mut wanted = outdated;
        for (name, listed) in listing.items {
            let has_changed = match listed {
                Listed::Present(etag) => etag.is_none() || known.get(&name) != Some(&etag),
                // Nextcloud lists a task as deleted that was deleted and made again, so only a GET is believed.
                Listed::Gone => known.contains_key(&name),
            };
            if has_changed {
                wanted.insert(name);
            }
        }
        let wanted = Vec::from_iter(wanted);
        let mut bytes = 0;
        for (index, batch) in wanted.chunks(BATCH).enumerate() {
            progress("read", index * BATCH, wanted.len());
            if bytes > MOST_BYTES {
                self.has_more = true;
                return Ok(());
            }
            let batch = list.fetch(batch)?;
            // If the whole list is missing, every item seems to be gone, and that must not stop their reminders.
            if batch.iter().any(|(_, fetched)| matches!(fetched, Fetched::Gone))
                && let Err(mut outage) = list.check()
            {
                outage.problem.fault = Fault::Work;
                return Err(outage);
            }
            for (name, fetched) in batch {
                match &fetched {
                    Fetched::Item { body, .. } => bytes += body.len(),
                    Fetched::Unreadable(problem) => self.problems.push(left_alone(&name, problem)),
                    Fetched::Gone => {}
                }
                self.items.push((name, fetched));
            }
        }
        self.cursor = Some(listing.cursor);
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Moves what was read into the store, as the news of each item.
    pub(super) fn save(&mut self, store: &Store) -> Result<()> {
        for (name, fetched) in self.items.drain(..) {
            let known = store.mirrored(&name)?.unwrap_or(Mirrored { name, ..Mirrored::default() });
            let (item, presence) = match fetched {
                Fetched::Item { etag, body } => {
                    (Mirrored { etag, news: Some(News::Body(body)), ..known }, Presence::OnServer)
                }
                Fetched::Gone => (Mirrored { etag: None, news: Some(News::Gone), ..known }, Presence::Absent),
                // With no ETag, it is read again by each sync.
                Fetched::Unreadable(_) => (Mirrored { etag: None, ..known }, Presence::OnServer),
            };
            store.set_mirrored(&item, presence, EVERY_SYNC)?;
        }
        Ok(())
    }
}
