//! Lays a notification out as a popup, around the limits and habits of each server.

use chrono::TimeDelta;

use super::Settings;
use super::popup::{Button, Popup};
use super::server::{Family, Server};
use super::target::PopupTarget;
use crate::base::text::{fingerprint, links, markup, one_line, shorten};
use crate::channel::body::{MOST_LISTED, Room};
use crate::channel::{Manner, Notification, Urgency};
use crate::phrase;
use crate::reminder::NoticeKind;
use crate::system::APPLICATION;
use crate::system::config::Sound;
use crate::zone::DAY;

/// GNOME and Xfce cut a title near 42 characters.
const TITLE_CHARS: usize = 40;

/// GNOME draws no more than this.
const MOST_BUTTONS_ON_GNOME: usize = 3;

pub(super) fn popup(
    notification: &Notification,
    targets: &[PopupTarget],
    server: &Server,
    settings: &Settings,
) -> Popup {
    let popup = Popup {
        title: notification.title.clone(),
        body: body(notification, server),
        is_urgent: notification.urgency == Urgency::Urgent,
        is_low: false,
        is_on_gnome: server.family == Family::Gnome,
        has_default_action: server.has_buttons && server.family != Family::Xfce && !notification.notices.is_empty(),
        buttons: buttons(notification, targets, server, settings),
        sound: if notification.manner == Manner::Aloud { settings.sound.clone() } else { Sound::Off },
        application: if server.family == Family::Plasma { Some(APPLICATION.into()) } else { None },
        // swaync reads 0 as ten seconds.
        forever: if server.family == Family::Swaync { i32::MAX } else { 0 },
        expires: superseded_in(notification).map(|wait| wait.num_milliseconds().clamp(60_000, i32::MAX.into()) as i32),
        tag: nag_tag(notification),
    };
    if notification.manner == Manner::Unannounced { popup.unannounced() } else { popup }
}

fn body(notification: &Notification, server: &Server) -> String {
    // GNOME shows one line of the body, so that line has what the title cannot say: the messages of a digest, or the
    // whole of a title that is cut off.
    let mut body = if server.family == Family::Gnome && notification.reminders.len() > 1 {
        messages_on_one_line(notification) + "\n"
    } else if notification.title.chars().count() > TITLE_CHARS {
        format!("{}\n", notification.title)
    } else {
        String::new()
    };
    let room = if server.family == Family::Plasma && server.has_buttons { Room::Cramped } else { Room::Popup };
    body += &notification.body_in(room);
    // Plasma refuses, and dunst merges, a notification with the same text as the one before.
    if let Some(number) = nag_number(notification) {
        body += &format!(" · nag {number}");
    }
    if !server.has_markup {
        return body;
    }
    if server.has_links { with_links(&body) } else { markup(&body) }
}

fn messages_on_one_line(notification: &Notification) -> String {
    let mut messages = Vec::new();
    for (reminder, _) in notification.reminders.iter().take(MOST_LISTED) {
        messages.push(shorten(&one_line(&reminder.details.message), 30).into_owned());
    }
    messages.join(" · ")
}

/// How often the first reminder has nagged for its occurrence, if its notice is a nag.
fn nag_number(notification: &Notification) -> Option<u32> {
    let (reminder, notices) = notification.reminders.first()?;
    let nags = reminder.waiting()?.nags;
    if notices[0].kind == NoticeKind::Nag && nags > 0 { Some(nags) } else { None }
}

/// How long it is until each of the reminders has had another notification, if that is within a day.
fn superseded_in(notification: &Notification) -> Option<TimeDelta> {
    // An alarm or a summary is sent again each day for as long as it is true.
    if notification.reminders.is_empty() || notification.is_bulletin {
        return Some(DAY);
    }
    let mut longest = TimeDelta::MIN;
    for (reminder, _) in &notification.reminders {
        let wait = reminder.next_notice(notification.at)? - notification.at;
        if wait > DAY {
            return None;
        }
        longest = longest.max(wait);
    }
    Some(longest)
}

/// A tag that all popups of one nagging reminder share. All digests of nagging reminders share another.
fn nag_tag(notification: &Notification) -> Option<String> {
    if notification.reminders.iter().any(|(reminder, _)| reminder.details.nag.is_none()) {
        return None;
    }
    let name = match notification.reminders[..] {
        [] => return None,
        [(only, _)] => &only.origin.uid,
        _ => "digest",
    };
    Some(format!("nudj-{}", fingerprint(name.as_bytes())))
}

fn buttons(
    notification: &Notification,
    targets: &[PopupTarget],
    server: &Server,
    settings: &Settings,
) -> Vec<(Button, String)> {
    let mut buttons = Vec::new();
    if !server.has_buttons || !targets.iter().any(|target| target.is_answerable) {
        return buttons;
    }
    if let Some(label) = done_label(targets) {
        buttons.push((Button::Done, label.into()));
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

/// The label of the Done button. A digest has that button only if all its occurrences are due at one time.
fn done_label(targets: &[PopupTarget]) -> Option<&'static str> {
    // On a warning, "Done" alone could be read as "seen".
    if let [only] = targets
        && only.kind == NoticeKind::Warning
    {
        return Some("Complete it now");
    }
    for target in targets {
        if !target.is_answerable || target.due != targets[0].due || target.kind == NoticeKind::Warning {
            return None;
        }
    }
    Some("Done")
}

/// Text as markup, with each web address as a link.
fn with_links(text: &str) -> String {
    let mut marked = String::new();
    let mut copied = 0;
    for place in links(text) {
        let address = &text[place.clone()];
        // A quote would end the attribute, and an address that was shortened leads nowhere.
        if !address.contains(['"', '…']) {
            marked += &format!("{}<a href=\"{1}\">{1}</a>", markup(&text[copied..place.start]), markup(address));
            copied = place.end;
        }
    }
    marked + &markup(&text[copied..])
}
