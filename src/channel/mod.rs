//! The ways to reach the user.

mod command;
mod desktop;
mod notification;

use std::io;
use std::time::Duration;

pub use notification::{Item, Notification};

use crate::reminder::Via;

/// Why a channel did not accept a notification.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub cause: String,
    pub timeout: Option<Timeout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeout {
    BeforeSending,
    /// The notification may still arrive.
    AfterSending,
}

impl From<String> for Rejection {
    fn from(cause: String) -> Self {
        Self { cause, timeout: None }
    }
}

/// What came of offering one notification to every channel.
#[derive(Debug, Default)]
pub struct Attempt {
    pub accepted: Vec<Via>,
    pub may_have_arrived: bool,
    pub rejections: Vec<String>,
}

pub struct Channels {
    /// Each with the reason that it is no longer tried: one that hung once would hang for every reminder.
    open: Vec<(Via, Option<String>)>,
    command: Vec<String>,
    command_timeout: Duration,
}

impl Channels {
    pub fn new(via: &[Via], command: &[String], command_timeout: Duration) -> Self {
        // Stdout is last, so that it is written just before the delivery is recorded.
        let open = [Via::Desktop, Via::Command, Via::Stdout].into_iter().filter(|each| via.contains(each));
        Self { open: open.map(|via| (via, None)).collect(), command: command.to_vec(), command_timeout }
    }

    /// `print` writes to stdout.
    pub fn send(&mut self, notification: &Notification, mut print: impl FnMut(&[Item]) -> io::Result<()>) -> Attempt {
        let mut attempt = Attempt::default();
        for (via, hung) in &mut self.open {
            let sent = match (&hung, *via) {
                (Some(cause), _) => Err(cause.clone().into()),
                (_, Via::Desktop) => desktop::send(notification),
                (_, Via::Command) => command::send(&self.command, self.command_timeout, notification),
                (_, Via::Stdout) => print(&notification.items).map_err(|error| error.to_string().into()),
            };
            match sent {
                Ok(()) => attempt.accepted.push(*via),
                Err(Rejection { cause, timeout }) => {
                    attempt.may_have_arrived |= timeout == Some(Timeout::AfterSending);
                    attempt.rejections.push(format!("{via}: {cause}"));
                    *hung = hung.take().or(timeout.map(|_| cause));
                }
            }
        }
        attempt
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
