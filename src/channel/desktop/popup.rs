//! Puts a popup on the screen, and finds out how it leaves.

use std::sync::Arc;

use futures_lite::{StreamExt, future};
use notify_rust::{CloseReason, Hint, NotificationHandle, NotificationResponse, Urgency};
use serde::{Deserialize, Serialize};
use zbus::{Connection, MessageStream};

use super::deadline::within_deadline;
use super::server::{BUS, NAME};
use crate::channel::{Rejection, RejectionKind};
use crate::system::config::Sound;

/// How long a follow-up stays on the screen. It has to expire, since no process will withdraw it.
const FOLLOW_UP_MILLISECONDS: i32 = 600_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Button {
    Done,
    Open,
    /// It holds an index into the config file's snoozes.
    Snooze(usize),
}

impl Button {
    /// Its name on the bus, by which `makoctl` and `dunstctl` press it.
    fn key(self) -> String {
        match self {
            Self::Done => "done".into(),
            Self::Open => "open".into(),
            Self::Snooze(0) => "snooze".into(),
            Self::Snooze(index) => format!("snooze{}", index + 1),
        }
    }
}

/// A notification as it is laid out for one server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Popup {
    pub(super) title: String,
    pub(super) body: String,
    pub(super) is_urgent: bool,
    /// Whether it is sent with low urgency, for which GNOME shows no banner.
    pub(super) is_low: bool,
    pub(super) is_on_gnome: bool,
    /// Each button with its label.
    pub(super) buttons: Vec<(Button, String)>,
    /// Without a default action, a click on one of GNOME's notifications clears the others. Xfce would show it as a
    /// button.
    pub(super) has_default_action: bool,
    pub(super) sound: Sound,
    /// The name of the desktop file, for a server that wants one.
    pub(super) application: Option<String>,
    /// The server's way of saying "until it is dismissed", in milliseconds.
    pub(super) forever: i32,
    /// If no process stays to withdraw it, it expires after so many milliseconds.
    pub(super) expires: Option<i32>,
    /// If no process stays to withdraw it, dunst replaces it by the next popup with this tag.
    pub(super) tag: Option<String>,
}

/// How a popup's time on the screen ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Pressed(Button),
    /// A click beside the buttons, after which most servers close it.
    Clicked,
    /// The user closed it, which is no answer either.
    Closed,
    /// The server took it down by itself.
    Expired,
    /// Its server or its bus went away.
    Gone,
}

/// A popup that this process sent, and that only it can withdraw on some desktops.
pub(crate) struct OpenPopup(Arc<NotificationHandle>);

impl Popup {
    /// A popup like this one that says what has come of a press.
    pub(crate) fn follow_up(&self, title: &str, body: &str) -> Self {
        // The server may take these characters for markup.
        let body = body.replace(['<', '>', '&'], " ");
        Self {
            title: title.into(),
            body,
            sound: Sound::Off,
            is_low: false,
            expires: Some(FOLLOW_UP_MILLISECONDS),
            ..self.clone()
        }
    }

    /// The same popup with no sound, and on GNOME with no banner.
    pub(crate) fn unannounced(&self) -> Self {
        Self { sound: Sound::Off, is_low: self.is_on_gnome, ..self.clone() }
    }

    fn message(&self) -> notify_rust::Notification {
        let mut message = notify_rust::Notification::new();
        message.appname("nudj").summary(&self.title).body(&self.body).timeout(self.forever);
        message.urgency(match (self.is_urgent, self.is_low) {
            (true, _) => Urgency::Critical,
            (false, true) => Urgency::Low,
            (false, false) => Urgency::Normal,
        });
        message.hint(match &self.sound {
            Sound::Off => Hint::SuppressSound(true),
            Sound::Named(name) => Hint::SoundName(name.clone()),
            Sound::File(path) => Hint::SoundFile(path.clone()),
        });
        // Plasma takes its icon from the desktop file, and would show two.
        match &self.application {
            Some(application) => message.hint(Hint::DesktopEntry(application.clone())),
            None => message.icon("appointment-soon"),
        };
        message
    }

    /// Shows it without buttons, since nothing will wait for them.
    pub(crate) fn show_and_leave(&self) -> Result<(), Rejection> {
        let mut message = self.message();
        message.timeout(self.expires.unwrap_or(self.forever));
        if let Some(tag) = &self.tag {
            message.hint(Hint::Custom("x-dunst-stack-tag".into(), tag.clone()));
        }
        within_deadline(RejectionKind::TimedOut, move || message.show().map(drop).map_err(refused))
    }

    /// Shows it with its buttons, and calls `on_end` once, from another thread.
    pub(crate) fn open(&self, on_end: impl FnOnce(Ending) + Send + 'static) -> Result<OpenPopup, Rejection> {
        let mut server_changes = zbus::block_on(changes_of_server()).map_err(|error| error.to_string())?;
        let mut message = self.message();
        if self.has_default_action {
            message.action("default", "Keep");
        }
        for (button, label) in &self.buttons {
            message.action(&button.key(), label);
        }
        let handle = Arc::new(message.show().map_err(refused)?);
        let open = OpenPopup(handle.clone());
        let buttons = self.buttons.clone();
        std::thread::spawn(move || {
            let mut ending = Ending::Gone;
            let answered = handle.wait_for_action_async(|response| ending = ending_of(response, &buttons));
            // A restarted server drops its popups without a signal, and gives their ids to others.
            zbus::block_on(future::or(async { drop(server_changes.next().await) }, answered));
            on_end(ending);
        });
        Ok(open)
    }
}

fn ending_of(response: &NotificationResponse, buttons: &[(Button, String)]) -> Ending {
    match response {
        NotificationResponse::Action(key) => match buttons.iter().find(|(button, _)| button.key() == *key) {
            Some((button, _)) => Ending::Pressed(*button),
            None => Ending::Clicked,
        },
        NotificationResponse::Closed(CloseReason::Expired) => Ending::Expired,
        NotificationResponse::Closed(_) => Ending::Closed,
        _ => Ending::Clicked,
    }
}

impl OpenPopup {
    pub(crate) fn withdraw(self) {
        // A popup that cannot be withdrawn is left to the user.
        let _ = within_deadline(RejectionKind::Frozen, move || {
            zbus::block_on(self.0.close_async());
            Ok(())
        });
    }
}

fn refused(error: notify_rust::error::Error) -> Rejection {
    format!("the notification server refused it: {error}").into()
}

/// A stream that yields when the notification server stops or is replaced.
async fn changes_of_server() -> zbus::Result<MessageStream> {
    let bus = Connection::session().await?;
    let rule = format!("type='signal',sender='{0}',interface='{0}',member='NameOwnerChanged',arg0='{NAME}'", BUS.name);
    MessageStream::for_match_rule(rule.as_str(), &bus, None).await
}
