//! The ntfy channel's part of a pass.

use anyhow::Result;

use super::outgoing::Outgoing;
use super::{Tick, batch};
use crate::app::phone::{Courier, TIME_ALLOWED};
use crate::channel::Channels;
use crate::reminder::Via;
use crate::system::job_file::Lock;

impl Tick<'_> {
    pub(super) fn send_to_the_phone(
        &mut self,
        queue: &mut [Outgoing],
        version: i64,
        lock: &Lock,
        channels: &mut Channels,
    ) -> Result<()> {
        let (context, store) = (self.context, self.store);
        let batches = batch::batches(queue, Via::Ntfy);
        // A server can be slow, so if the desktop is about to have work, the phone's waits for that pass.
        let is_in_the_way = |wake| wake < context.now() + TIME_ALLOWED;
        if batches.is_empty() || store.next_wake(self.view.now)?.is_some_and(is_in_the_way) {
            return Ok(());
        }
        lock.show_progress();
        let courier = match channels.unless_hung(Via::Ntfy, |_| Courier::call(context, Some(store))) {
            Ok(courier) => courier,
            Err(rejection) => return self.rejected(queue, &batches.concat(), Via::Ntfy, &rejection),
        };
        let mut there_already = Vec::new();
        for batch in &batches {
            for index in batch {
                let (outgoing, head) = (&queue[*index], queue[*index].head());
                if !outgoing.is_a_bulletin() && courier.has(&outgoing.reminder, head.kind, head.due, batch.len() == 1) {
                    there_already.push(*index);
                }
            }
        }
        self.send(queue, there_already, Via::Ntfy, version, channels, &|_| Ok(()))?;
        for batch in batch::batches(queue, Via::Ntfy) {
            self.send(queue, batch, Via::Ntfy, version, channels, &|notification| courier.send(notification))?;
        }
        Ok(())
    }
}
