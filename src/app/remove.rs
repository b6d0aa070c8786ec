//! Removing reminders, in a way that `undo` reverses or for ever.

use anyhow::Result;

use super::answer::Backlog;
use super::change::commit;
use super::erase::{RemovedReminder, erase};
use super::names::{Among, Names, Prefer};
use crate::reminder::State;
use crate::store::{Access, Selection};
use crate::system::context::Context;

pub(crate) struct Remove<'a> {
    pub words: &'a [String],
    pub tag: Option<&'a str>,
    /// Only those that are finished.
    pub finished: bool,
    pub backlog: Backlog,
    pub forever: bool,
}

impl Remove<'_> {
    /// Removes the chosen reminders, even those that cannot be read.
    pub(crate) fn run(&self, context: &Context) -> Result<Vec<RemovedReminder>> {
        let store = super::open(context, Access::Existing)?;
        let now = context.now();
        let names = Names { store: &store, among: Among::All, prefer: Prefer::None, now };
        let mut ids = match self.tag {
            Some(tag) => names.tagged(tag)?,
            None => names.read(self.words)?.ids,
        };
        if self.finished || self.backlog != Backlog::NotAsked {
            ids.clear();
            store.each_readable(Selection::All, now, |each| {
                let is_wanted = match self.backlog.includes(&each, now) {
                    Some(is_in_the_backlog) => is_in_the_backlog,
                    None => each.state(now) == State::Finished,
                };
                if is_wanted && self.tag.is_none_or(|tag| each.details.has_tag(tag)) {
                    ids.push(each.id);
                }
            })?;
        }
        if self.forever && !ids.is_empty() {
            return erase(&store, &ids, context);
        }
        commit(&store, "rm", now, || {
            let mut removed = Vec::new();
            for id in ids {
                removed.push((id, store.remove(id)?.ok()));
            }
            Ok(removed)
        })
    }
}
