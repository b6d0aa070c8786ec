//! The ways to reach the user.

mod command;
pub mod desktop;
mod item;
mod notification;

use std::io;
use std::time::Duration;

pub use item::{Item, telling_of};
pub use notification::{Notification, Subject};

use crate::reminder::Via;

/// Why a channel did not accept a notification.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub cause: String,
    pub kind: Refusal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Failed,
    /// There is no session bus, or no notification server on it.
    NoDesktop,
    /// It cannot be shown just now, as in do-not-disturb. That is no failure.
    NotNow,
    /// The channel did not answer before anything was sent.
    Frozen,
    /// The channel did not answer, and the notification may still arrive.
    TimedOut,
}

impl Refusal {
    pub fn because(self, cause: impl Into<String>) -> Rejection {
        Rejection { cause: cause.into(), kind: self }
    }
}

impl From<String> for Rejection {
    fn from(cause: String) -> Self {
        Refusal::Failed.because(cause)
    }
}

/// Proof that a channel accepted. Drop it once that is recorded: a popup's process waits for this before it looks at
/// the database.
#[derive(Debug, Default)]
pub struct Receipt {
    _popup: Option<std::process::ChildStdin>,
}

pub struct Channels {
    desktop: desktop::Settings,
    command: Vec<String>,
    command_timeout: Duration,
    /// Those that are no longer tried: one that hung once would hang for every reminder.
    hung: Vec<(Via, String)>,
}

impl Channels {
    pub fn new(desktop: desktop::Settings, command: &[String], command_timeout: Duration) -> Self {
        Self { desktop, command: command.to_vec(), command_timeout, hung: Vec::new() }
    }

    /// `print` writes to stdout.
    pub fn send(
        &mut self,
        via: Via,
        notification: &Notification,
        print: impl FnOnce(&[&Item]) -> io::Result<()>,
    ) -> Result<Receipt, Rejection> {
        if let Some((_, cause)) = self.hung.iter().find(|(hung, _)| *hung == via) {
            return Err(Refusal::Frozen.because(cause));
        }
        let accepted = |()| Receipt::default();
        let sent = match via {
            Via::Desktop => desktop::send(&self.desktop, notification),
            Via::Command => command::send(&self.command, self.command_timeout, notification).map(accepted),
            Via::Stdout => print(&notification.items).map(accepted).map_err(|error| error.to_string().into()),
        };
        if let Err(Rejection { cause, kind: Refusal::Frozen | Refusal::TimedOut }) = &sent {
            self.hung.push((via, cause.clone()));
        }
        sent
    }

    /// Says what a channel leads to, without sending anything.
    pub fn probe(&self, via: Via) -> Result<String, Rejection> {
        match via {
            Via::Desktop => desktop::probe(),
            Via::Command => command::probe(&self.command),
            Via::Stdout => Ok("goes to cron's mail or the journal".into()),
        }
    }
}
