//! Sends a queue through the ntfy channel, whose server may have rung the phone already.

use anyhow::Result;

use super::Tick;
use super::batch::{self, Batch};
use super::queue::Queue;
use crate::app::phone::{Packing, Publisher, TIME_ALLOWED};
use crate::channel::Receipt;
use crate::reminder::Via;
use crate::system::job_file::Lock;

impl Tick<'_> {
    pub(super) fn send_to_the_phone(&mut self, queue: &mut Queue, lock: &Lock) -> Result<()> {
        let batches = batch::batches(&queue.entries, Via::Ntfy);
        if batches.is_empty() {
            return Ok(());
        }
        // A server can be slow. If another pass is due before it has to answer, the phone waits for that pass, so that
        // the desktop is not held up.
        let next_wake = self.store.next_wake(self.view.now)?;
        if next_wake.is_some_and(|wake| wake < self.context.now() + TIME_ALLOWED) {
            return Ok(());
        }
        lock.show_progress();
        let publisher =
            match self.channels.unless_hung(Via::Ntfy, |_| Publisher::connect(self.context, Some(self.store))) {
                Ok(publisher) => publisher,
                Err(rejection) => return self.rejected(queue, &batches.concat(), Via::Ntfy, &rejection),
            };
        let already_there = already_on_the_phone(queue, &batches, &publisher);
        let already_there = self.still_due(queue, already_there, Via::Ntfy)?;
        if !already_there.is_empty() {
            self.accepted(queue, already_there, Via::Ntfy, Receipt::default(), None)?;
        }
        // What is left is grouped anew, since it may now be too little for a digest.
        for batch in batch::batches(&queue.entries, Via::Ntfy) {
            self.send(queue, batch, Via::Ntfy, Some(&publisher))?;
        }
        Ok(())
    }
}

/// The entries that the phone has had from a scheduled copy or from another machine, or is about to have.
fn already_on_the_phone(queue: &Queue, batches: &[Batch], publisher: &Publisher) -> Batch {
    let mut found = Batch::new();
    for batch in batches {
        let packing = if batch.len() == 1 { Packing::Single } else { Packing::Digest };
        for index in batch {
            let entry = &queue.entries[*index];
            if !entry.is_a_bulletin() && publisher.has_delivered(&entry.reminder, entry.head(), packing) {
                found.push(*index);
            }
        }
    }
    found
}
