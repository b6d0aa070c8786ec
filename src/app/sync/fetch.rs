//! Reads from the server what has changed, and lays it beside the last merge of each item.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::round::ALWAYS;
use crate::base::problem::{Fault, Problem, fail};
use crate::base::text::shorten;
use crate::dav::{Cursor, Fetched, Listed, TaskList};
use crate::net::Outage;
use crate::store::{Mirrored, News, Store};

/// How many items one request asks for.
const BATCH: usize = 100;

/// About the most that is read before it is merged. The next round reads on.
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Incoming {
    items: Vec<(String, Fetched)>,
    /// Where the next listing starts, if all before that has been read.
    pub cursor: Option<Cursor>,
    pub has_more: bool,
    pub problems: Vec<Problem>,
}

impl Incoming {
    /// `known` has the ETag of each item that the server is taken to have. `doubted` are read whatever the listing
    /// says. What was read before an outage is kept.
    pub fn fetch(
        &mut self,
        list: &dyn TaskList,
        cursor: &Cursor,
        known: &BTreeMap<String, Option<String>>,
        doubted: BTreeSet<String>,
        progress: &dyn Fn(&str, usize, usize),
    ) -> Result<(), Outage> {
        let mut listing = list.list(cursor)?;
        for (name, etag) in known {
            let unlisted = if listing.is_whole { Listed::Gone } else { Listed::Present(etag.clone()) };
            listing.items.entry(name.clone()).or_insert(unlisted);
        }
        let mut wanted = doubted;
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
        let (wanted, mut bytes) = (Vec::from_iter(wanted), 0);
        for (index, batch) in wanted.chunks(BATCH).enumerate() {
            progress("read", index * BATCH, wanted.len());
            if bytes > MOST_BYTES {
                self.has_more = true;
                return Ok(());
            }
            let batch = list.fetch(batch)?;
            // Every GET says the same of a list that is missing.
            if batch.iter().any(|(_, fetched)| matches!(fetched, Fetched::Gone)) {
                list.check()
                    .map_err(|outage| Outage { problem: Problem { fault: Fault::Work, ..outage.problem }, ..outage })?;
            }
            for (name, fetched) in batch {
                match &fetched {
                    Fetched::Item { body, .. } => bytes += body.len(),
                    Fetched::Unreadable(problem) => self.problems.push(unreadable(&name, problem)),
                    Fetched::Gone => {}
                }
                self.items.push((name, fetched));
            }
        }
        self.cursor = Some(listing.cursor);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn lay_in(&mut self, store: &Store) -> Result<()> {
        for (name, fetched) in self.items.drain(..) {
            let known = store.mirrored(&name)?.unwrap_or(Mirrored { name, ..Mirrored::default() });
            let (item, is_there) = match fetched {
                Fetched::Item { etag, body } => (Mirrored { etag, news: Some(News::Body(body)), ..known }, true),
                Fetched::Gone => (Mirrored { etag: None, news: Some(News::Gone), ..known }, false),
                // With no ETag, it is read again by each sync.
                Fetched::Unreadable(_) => (Mirrored { etag: None, ..known }, true),
            };
            store.set_mirrored(&item, is_there, ALWAYS)?;
        }
        Ok(())
    }
}

pub fn unreadable(name: &str, problem: &Problem) -> Problem {
    Problem {
        hints: problem.hints.clone(),
        ..fail(format!("the task {} is left alone, as {problem}", shorten(name, 80)))
    }
}
