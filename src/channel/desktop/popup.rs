//! One popup: what it shows, and what happens to it on the screen.

use std::sync::Arc;

use futures_lite::{StreamExt, future};
use notify_rust::{CloseReason, Hint, NotificationHandle, NotificationResponse, Urgency};
use serde::{Deserialize, Serialize};
use zbus::{Connection, MessageStream};

use super::server::{BUS, Family, NAME, Server};
use super::{Settings, within_deadline};
use crate::base::text::{links, markup};
use crate::channel::{Manner, Notification, Rejection, RejectionKind, Room};
use crate::phrase;
use crate::reminder::NoticeKind;
use crate::system::APPLICATION;
use crate::system::config::Sound;

/// GNOME and Xfce cut a title near 42 characters.
const TITLE_CHARS: usize = 40;

/// How long a word about a press stays, since no process will withdraw it.
const FOLLOW_UP_MILLISECONDS: i32 = 600_000;

/// GNOME draws no more than this.
const MOST_BUTTONS_ON_GNOME: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Button {
    Done,
    Open,
    /// With its place among the config file's snoozes.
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Popup {
    title: String,
    body: String,
    is_urgent: bool,
    is_low: bool,
    is_on_gnome: bool,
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
pub struct OpenPopup(Arc<NotificationHandle>);

impl Popup {
    pub(super) fn new(notification: &Notification, server: &Server, settings: &Settings) -> Self {
        let (title, names) = (&notification.title, notification.names().filter(|_| server.family == Family::Gnome));
        // GNOME shows one line of the body, so that has what the title cannot say.
        let lead = names.as_ref().or((title.chars().count() > TITLE_CHARS).then_some(title));
        let room = if server.family == Family::Plasma && server.has_buttons { Room::Cramped } else { Room::Popup };
        let mut body = lead.map(|lead| format!("{lead}\n")).unwrap_or_default() + &notification.body_in(room);
        // Plasma refuses, and dunst merges, a notification with the same text as the one before.
        body.extend(notification.nag_number().map(|number| format!(" · nag {number}")));
        if server.has_markup {
            body = if server.has_links { with_links(&body) } else { markup(&body) };
        }
        let buttons = buttons(notification, server, settings);
        let popup = Self {
            title: title.clone(),
            body,
            is_urgent: notification.urgent,
            is_low: false,
            is_on_gnome: server.family == Family::Gnome,
            has_default_action: server.has_buttons && server.family != Family::Xfce && !notification.items.is_empty(),
            buttons,
            sound: if notification.manner == Manner::Aloud { settings.sound.clone() } else { Sound::Off },
            application: (server.family == Family::Plasma).then(|| APPLICATION.into()),
            // swaync reads 0 as ten seconds.
            forever: if server.family == Family::Swaync { i32::MAX } else { 0 },
            expires: notification
                .superseded_in()
                .map(|wait| wait.num_milliseconds().clamp(60_000, i32::MAX.into()) as i32),
            tag: notification.nag_tag(),
        };
        if notification.manner == Manner::Unannounced { popup.unannounced() } else { popup }
    }

    /// The same popup with other words, of the program's own.
    pub fn saying(&self, title: &str, body: &str) -> Self {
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

    /// The same with no sound, and on GNOME with no banner.
    pub fn unannounced(&self) -> Self {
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
    pub fn show_and_leave(&self) -> Result<(), Rejection> {
        let mut message = self.message();
        message.timeout(self.expires.unwrap_or(self.forever));
        if let Some(tag) = &self.tag {
            message.hint(Hint::Custom("x-dunst-stack-tag".into(), tag.clone()));
        }
        within_deadline(RejectionKind::TimedOut, move || message.show().map(drop).map_err(refused))
    }

    /// Shows it with its buttons, and calls `on_end` once, from another thread.
    pub fn open(&self, on_end: impl FnOnce(Ending) + Send + 'static) -> Result<OpenPopup, Rejection> {
        let mut server_changes = zbus::block_on(changes_of_server()).map_err(|error| error.to_string())?;
        let mut message = self.message();
        if self.has_default_action {
            message.action("default", "Keep");
        }
        for (button, label) in &self.buttons {
            message.action(&button.key(), label);
        }
        let handle = Arc::new(message.show().map_err(refused)?);
        let (open, buttons) = (OpenPopup(handle.clone()), self.buttons.clone());
        std::thread::spawn(move || {
            let mut ending = Ending::Gone;
            let answered = handle.wait_for_action_async(|response| {
                ending = match response {
                    NotificationResponse::Action(key) => {
                        match buttons.iter().find(|(button, _)| button.key() == *key) {
                            Some((button, _)) => Ending::Pressed(*button),
                            None => Ending::Clicked,
                        }
                    }
                    NotificationResponse::Closed(CloseReason::Expired) => Ending::Expired,
                    NotificationResponse::Closed(_) => Ending::Closed,
                    _ => Ending::Clicked,
                }
            });
            // A restarted server drops its popups without a signal, and gives their ids to others.
            zbus::block_on(future::or(async { drop(server_changes.next().await) }, answered));
            on_end(ending);
        });
        Ok(open)
    }
}

fn buttons(notification: &Notification, server: &Server, settings: &Settings) -> Vec<(Button, String)> {
    let subjects = notification.subjects();
    let Some(first) = subjects.iter().find(|subject| subject.is_answerable).filter(|_| server.has_buttons) else {
        return Vec::new();
    };
    let mut buttons = Vec::new();
    // On a warning, "Done" alone could be read as "seen".
    let is_a_warning = first.kind == NoticeKind::Warning;
    let are_at_one_time =
        subjects.iter().all(|it| it.is_answerable && it.due == first.due && it.kind != NoticeKind::Warning);
    match subjects.len() {
        1 => buttons.push((Button::Done, if is_a_warning { "Complete it now" } else { "Done" }.into())),
        _ if are_at_one_time => buttons.push((Button::Done, "Done".into())),
        _ => {}
    }
    if notification.link().is_some() {
        buttons.push((Button::Open, "Open".into()));
    }
    for (index, snooze) in settings.snoozes.iter().enumerate() {
        let word = if phrase::read_span(snooze).is_ok() { "Snooze" } else { "Until" };
        buttons.push((Button::Snooze(index), format!("{word} {snooze}")));
    }
    if server.family == Family::Gnome {
        buttons.truncate(MOST_BUTTONS_ON_GNOME);
    }
    buttons
}

/// Text as markup, with each web address as a link.
fn with_links(text: &str) -> String {
    let mut marked = String::new();
    let mut done = 0;
    for place in links(text) {
        let address = &text[place.clone()];
        if !address.contains(['"', '…']) {
            marked += &format!("{}<a href=\"{1}\">{1}</a>", markup(&text[done..place.start]), markup(address));
            done = place.end;
        }
    }
    marked + &markup(&text[done..])
}

impl OpenPopup {
    pub fn withdraw(self) {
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

async fn changes_of_server() -> zbus::Result<MessageStream> {
    let bus = Connection::session().await?;
    let rule = format!("type='signal',sender='{0}',interface='{0}',member='NameOwnerChanged',arg0='{NAME}'", BUS.0);
    MessageStream::for_match_rule(rule.as_str(), &bus, None).await
}
