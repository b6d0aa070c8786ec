//! One popup: what it shows, and what happens to it on the screen.

use std::sync::Arc;

use futures_lite::{StreamExt, future};
use notify_rust::{Hint, NotificationHandle, NotificationResponse, Urgency};
use serde::{Deserialize, Serialize};
use zbus::{Connection, MessageStream};

use super::server::{Family, NAME, Server, call};
use super::{Settings, within_deadline};
use crate::base::text::markup;
use crate::channel::{Notification, Refusal, Rejection};
use crate::reminder::Kind;
use crate::system::APPLICATION;
use crate::system::config::Sound;

/// How many popups can have a process at once.
const MOST_OPEN: usize = 20;

/// GNOME and Xfce cut a title near 42 characters.
const TITLE_CHARS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    Done,
    Snooze,
}

serde_plain::derive_display_from_serialize!(Button);
serde_plain::derive_fromstr_from_deserialize!(Button);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Popup {
    title: String,
    body: String,
    is_urgent: bool,
    buttons: Vec<(Button, String)>,
    /// Without a default action, a click on one of GNOME's notifications clears the others. Xfce would show it as a button.
    has_default_action: bool,
    sound: Sound,
    application: Option<String>,
    /// The server's way of saying "until it is dismissed", in milliseconds.
    forever: i32,
    /// The next two stand in for the process that would withdraw it: when to expire, and what it replaces on dunst.
    expires: Option<i32>,
    tag: Option<String>,
}

/// How a popup's time on the screen ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Pressed(Button),
    /// A click beside the buttons, which is no answer. Some servers leave the popup open after it.
    Clicked,
    /// It was closed, or its server or bus went away. Close reasons differ by server, so none is an answer.
    Gone,
}

/// A popup that this process sent, and that only it can withdraw on some desktops.
pub struct OpenPopup(Arc<NotificationHandle>);

impl Popup {
    pub(super) fn new(notification: &Notification, server: &Server, settings: &Settings) -> Self {
        let (title, names) = (&notification.title, notification.names());
        // GNOME shows one line of the body, so that has what the title cannot say.
        let lead = names.as_ref().or((title.chars().count() > TITLE_CHARS).then_some(title));
        let mut body = lead.map_or_else(|| notification.body.clone(), |lead| format!("{lead}\n{}", notification.body));
        // Plasma refuses, and dunst merges, a notification with the same text as the one before.
        body.extend(notification.nag_number().map(|number| format!(" · nag {number}")));
        if server.has_markup {
            body = markup(&body);
        }
        let mut buttons = Vec::new();
        if server.has_buttons && notification.items.iter().any(|item| item.kind != Kind::HeadsUp) {
            // On a warning, "Done" alone could be read as "seen".
            let is_a_warning = notification.items[0].kind == Kind::Warning;
            if names.is_none() {
                buttons.push((Button::Done, if is_a_warning { "Complete it now" } else { "Done" }.into()));
            }
            buttons.push((Button::Snooze, format!("Snooze {}", settings.snooze)));
        }
        Self {
            title: title.clone(),
            body,
            is_urgent: notification.urgent,
            has_default_action: !buttons.is_empty() && server.family != Family::Xfce,
            buttons,
            sound: settings.sound.clone(),
            application: (server.family == Family::Plasma).then(|| APPLICATION.into()),
            // swaync reads 0 as ten seconds.
            forever: if server.family == Family::Swaync { i32::MAX } else { 0 },
            expires: notification
                .superseded_in()
                .map(|wait| wait.num_milliseconds().clamp(60_000, i32::MAX.into()) as i32),
            tag: notification.nag_tag(),
        }
    }

    /// The same popup with other words, of the program's own.
    pub fn saying(&self, title: &str, body: &str) -> Self {
        Self { title: title.into(), body: body.replace(['<', '>', '&'], " "), ..self.clone() }
    }

    pub fn has_buttons(&self) -> bool {
        !self.buttons.is_empty()
    }

    pub fn silent(&self) -> Self {
        Self { sound: Sound::Off, ..self.clone() }
    }

    fn message(&self) -> notify_rust::Notification {
        let mut message = notify_rust::Notification::new();
        message.appname("nudj").summary(&self.title).body(&self.body).timeout(self.forever);
        message.urgency(if self.is_urgent { Urgency::Critical } else { Urgency::Normal });
        message.hint(match &self.sound {
            Sound::Off => Hint::SuppressSound(true),
            Sound::Named(name) => Hint::SoundName(name.clone()),
            Sound::File(path) => Hint::SoundFile(path.clone()),
        });
        if let Some(application) = &self.application {
            message.hint(Hint::DesktopEntry(application.clone()));
        }
        message
    }

    /// Shows it without buttons, since nothing will wait for them.
    pub fn show_and_leave(&self) -> Result<(), Rejection> {
        let mut message = self.message();
        message.timeout(self.expires.unwrap_or(self.forever));
        if let Some(tag) = &self.tag {
            message.hint(Hint::Custom("x-dunst-stack-tag".into(), tag.clone()));
        }
        within_deadline(Refusal::TimedOut, move || message.show().map(drop).map_err(refused))
    }

    /// Shows it with its buttons, and calls `on_end` once, from another thread. If too many are open, it is shown
    /// without buttons and left.
    pub fn open(&self, on_end: impl FnOnce(Ending) + Send + 'static) -> Result<Option<OpenPopup>, Rejection> {
        let Some(mut server_changes) = zbus::block_on(take_a_place()) else {
            return self.show_and_leave().map(|()| None);
        };
        let mut message = self.message();
        if self.has_default_action {
            message.action("default", "Dismiss");
        }
        for (button, label) in &self.buttons {
            message.action(&button.to_string(), label);
        }
        let handle = Arc::new(message.show().map_err(refused)?);
        let open = OpenPopup(handle.clone());
        std::thread::spawn(move || {
            let mut ending = Ending::Gone;
            let answered = handle.wait_for_action_async(|response| {
                ending = match response {
                    NotificationResponse::Action(key) => key.parse().map_or(Ending::Clicked, Ending::Pressed),
                    NotificationResponse::Closed(_) => Ending::Gone,
                    _ => Ending::Clicked,
                }
            });
            // A restarted server drops its popups without a signal, and gives their ids to others.
            zbus::block_on(future::or(async { drop(server_changes.next().await) }, answered));
            on_end(ending);
        });
        Ok(Some(open))
    }
}

impl OpenPopup {
    pub fn withdraw(self) {
        // A popup that cannot be withdrawn is left to the user.
        let _ = within_deadline(Refusal::Frozen, move || {
            zbus::block_on(self.0.close_async());
            Ok(())
        });
    }
}

fn refused(error: notify_rust::error::Error) -> Rejection {
    format!("the notification server refused it: {error}").into()
}

/// Takes one of a few names on the bus, which the bus frees when this process ends, however it does. Returns the
/// changes of notification server, which also keep the connection open.
async fn take_a_place() -> Option<MessageStream> {
    const BUS: (&str, &str, &str) = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus");
    const DO_NOT_QUEUE: u32 = 4;
    const PRIMARY_OWNER: u32 = 1;
    let bus = Connection::session().await.ok()?;
    let rule = format!("type='signal',sender='{0}',interface='{0}',member='NameOwnerChanged',arg0='{NAME}'", BUS.0);
    let changes = MessageStream::for_match_rule(rule.as_str(), &bus, None).await.ok()?;
    for place in 1..=MOST_OPEN {
        let reply =
            call(&bus, BUS, "RequestName", &(format!("{APPLICATION}.Popup{place}"), DO_NOT_QUEUE)).await.ok()?;
        if reply.body().deserialize::<u32>().ok()? == PRIMARY_OWNER {
            return Some(changes);
        }
    }
    None
}
