//! The ways to reach the user.

mod command;
pub mod desktop;
mod notification;
pub mod ntfy;
mod wording;

use std::time::Duration;

use notification::Room;
pub use notification::{Manner, Notification, Subject};
pub use wording::{WordedNotice, heads_up_in_words, remark_on_waiting, unanswered_in_words};

use crate::reminder::Via;

/// Why a channel did not accept a notification.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub cause: String,
    pub kind: RejectionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RejectionKind {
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

impl RejectionKind {
    pub fn because(self, cause: impl Into<String>) -> Rejection {
        Rejection { cause: cause.into(), kind: self }
    }
}

impl From<String> for Rejection {
    fn from(cause: String) -> Self {
        RejectionKind::Failed.because(cause)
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
    /// The notification server, as it was when it was last asked.
    server: Option<desktop::Server>,
}

impl Channels {
    pub fn new(desktop: desktop::Settings, command: &[String], command_timeout: Duration) -> Self {
        Self { desktop, command: command.to_vec(), command_timeout, hung: Vec::new(), server: None }
    }

    /// Has the notification server asked again at the next need, since its state may have changed.
    pub fn forget_server(&mut self) {
        self.server = None;
    }

    /// Asking first finds a frozen server without queueing a notification that it would show later.
    pub fn server(&mut self) -> Result<desktop::Server, Rejection> {
        if let Some(server) = &self.server {
            return Ok(server.clone());
        }
        let server = self.unless_hung(Via::Desktop, |_| desktop::ask())?;
        Ok(self.server.insert(server).clone())
    }

    /// Whether a notification server is running. Unlike asking one, this starts none.
    pub fn is_server_running(&mut self) -> Result<bool, Rejection> {
        self.unless_hung(Via::Desktop, |_| desktop::is_running())
    }

    pub fn unless_hung<T>(
        &mut self,
        via: Via,
        call: impl FnOnce(&Self) -> Result<T, Rejection>,
    ) -> Result<T, Rejection> {
        if let Some((_, cause)) = self.hung.iter().find(|(hung, _)| *hung == via) {
            return Err(RejectionKind::Frozen.because(cause));
        }
        let result = call(self);
        if let Err(Rejection { cause, kind: RejectionKind::Frozen | RejectionKind::TimedOut }) = &result {
            self.hung.push((via, cause.clone()));
        }
        result
    }

    /// Stdout and ntfy are the caller's to write to, which `write` does.
    pub fn send(
        &mut self,
        via: Via,
        notification: &Notification,
        write: impl FnOnce() -> Result<(), Rejection>,
    ) -> Result<Receipt, Rejection> {
        let server = if via == Via::Desktop { Some(self.server()?) } else { None };
        let accepted = |()| Receipt::default();
        self.unless_hung(via, |own| match (server, via) {
            (Some(server), _) => desktop::send(&own.desktop, &server, notification),
            (None, Via::Command) => command::send(&own.command, own.command_timeout, notification).map(accepted),
            (None, _) => write().map(accepted),
        })
    }

    /// Says what a channel leads to, without sending anything.
    pub fn probe(&self, via: Via) -> Result<String, Rejection> {
        match via {
            Via::Desktop => desktop::probe(),
            Via::Command => command::probe(&self.command),
            Via::Stdout => Ok("goes to cron's mail or the journal".into()),
            Via::Ntfy => Err(RejectionKind::Failed.because("it is not set up")),
        }
    }
}
