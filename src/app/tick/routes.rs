//! Which channels a tick sends a reminder's notices to.

use super::queue::Destination;
use crate::reminder::Via;

/// The channels of a tick, as the config file and the command line give them.
#[derive(Clone, Debug)]
pub(crate) struct Routes {
    /// The channels for a reminder that has none of its own. Each is retried until it accepts.
    pub configured: Vec<Via>,
    /// The channels named with `--via`, which take the place of all others. Each is tried once.
    pub named: Vec<Via>,
    pub stdout: Stdout,
}

/// Where the standard output of a tick goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stdout {
    /// It is a terminal, which makes it a channel too.
    Terminal,
    Other,
    /// Nobody reads it, so what is meant for it waits for another tick.
    Unread,
}

// In these methods, `own` is the list of channels that a reminder has of its own, which is usually empty.
impl Routes {
    /// The channels of a reminder when `--via` names none.
    pub(super) fn usual_channels<'a>(&'a self, own: &'a [Via]) -> &'a [Via] {
        if own.is_empty() { &self.configured } else { own }
    }

    /// The channels of a reminder in this tick, apart from the terminal.
    pub(super) fn channels<'a>(&'a self, own: &'a [Via]) -> &'a [Via] {
        if self.named.is_empty() { self.usual_channels(own) } else { &self.named }
    }

    pub(super) fn leads_to(&self, via: Via, own: &[Via]) -> bool {
        self.channels(own).contains(&via)
    }

    /// Where the notices of a reminder that is due have to go.
    pub(super) fn destinations(&self, own: &[Via]) -> Vec<Destination> {
        let mut destinations = Vec::new();
        for via in Via::ALL {
            let is_a_channel = self.leads_to(via, own);
            let is_the_terminal = via == Via::Stdout && self.stdout == Stdout::Terminal;
            if is_a_channel || is_the_terminal {
                let is_retried = is_a_channel && self.named.is_empty();
                destinations.push(Destination {
                    is_retried,
                    is_deferred: self.is_unread(via),
                    ..Destination::once(via)
                });
            }
        }
        destinations
    }

    /// Whether this tick may use a channel at all, which is so unless `--via` leaves it out.
    pub(super) fn allows(&self, via: Via) -> bool {
        self.named.is_empty() || self.named.contains(&via)
    }

    /// Whether the channel is a stdout that nobody reads.
    pub(super) fn is_unread(&self, via: Via) -> bool {
        via == Via::Stdout && self.stdout == Stdout::Unread
    }
}
