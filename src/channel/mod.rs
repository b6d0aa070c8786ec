//! The ways to reach the user.

mod command;
mod desktop;
mod notification;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use notification::{Item, Notification};

use crate::config::Config;
use crate::ui::Ui;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Desktop,
    Stdout,
    Command,
}

serde_plain::derive_display_from_serialize!(Via);

impl Via {
    /// Whether the cause of a failure is a channel's rejection.
    pub fn is_named_in(cause: &str) -> bool {
        cause.split_once(':').is_some_and(|(name, _)| serde_plain::from_str::<Self>(name).is_ok())
    }
}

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
    pub fn new(via: &[Via], config: &Config) -> Self {
        // Stdout is last, so that it is written just before the delivery is recorded.
        let open = [Via::Desktop, Via::Command, Via::Stdout].into_iter().filter(|each| via.contains(each));
        Self {
            open: open.map(|via| (via, None)).collect(),
            command: config.command().to_vec(),
            command_timeout: config.command_timeout(),
        }
    }

    pub fn send(&mut self, notification: &Notification, ui: &mut Ui) -> Attempt {
        let mut attempt = Attempt::default();
        for (via, hung) in &mut self.open {
            let sent = match (&hung, *via) {
                (Some(cause), _) => Err(cause.clone().into()),
                (_, Via::Desktop) => desktop::send(notification),
                (_, Via::Command) => command::send(&self.command, self.command_timeout, notification),
                (_, Via::Stdout) => ui.deliver(&notification.items).map_err(|error| error.to_string().into()),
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
