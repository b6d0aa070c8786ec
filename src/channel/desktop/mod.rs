//! Desktop notifications over the session bus. `docs/delivery.md` has what each desktop does.

mod deadline;
mod handover;
mod layout;
mod popup;
mod server;
mod target;

pub(crate) use handover::{PopupOrder, PopupProgress};
pub(crate) use popup::{Button, Ending, OpenPopup, Popup};
pub(crate) use server::Server;
pub(crate) use target::PopupTarget;

use super::{Notification, Receipt, Rejection, RejectionKind, Urgency};
use crate::system::config::Sound;
use crate::system::context::variable;
use crate::system::relaunch::Relaunch;
use deadline::within_deadline;
use server::Family;

const MAKO_RECIPE: &str = "; it draws no buttons and shows nothing over a fullscreen window, unless its config has \
    [app-name=nudj] with layer=overlay and on-button-middle=exec makoctl invoke -n \"$id\" done";

pub(crate) struct Settings {
    /// How to start the process that stays with a popup.
    pub relaunch: Relaunch,
    /// A length or a time for each Snooze button.
    pub snoozes: Vec<String>,
    pub sound: Sound,
}

/// Asks which notification server there is. The bus starts one if it can.
pub(super) fn ask() -> Result<Server, Rejection> {
    match within_deadline(RejectionKind::Frozen, Server::ask) {
        // With no session, the bus tries to start a server that never comes up.
        Err(rejection) if rejection.kind == RejectionKind::Frozen && matches!(is_running(), Ok(false)) => {
            Err(server::none_started())
        }
        asked => asked,
    }
}

/// The variables by which a program finds the screen. A job of cron has none, so they are copied from the process
/// of the notification server. The list is empty if this process has its own.
pub(crate) fn variables_of_the_session() -> Vec<(String, String)> {
    if variable("DISPLAY").or(variable("WAYLAND_DISPLAY")).is_some() {
        return Vec::new();
    }
    let Ok(process) = within_deadline(RejectionKind::Frozen, server::process_id) else { return Vec::new() };
    let all = std::fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
    let mut wanted = Vec::new();
    for entry in String::from_utf8_lossy(&all).split('\0') {
        let Some((name, value)) = entry.split_once('=') else { continue };
        if name.starts_with("XDG_") || ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "BROWSER", "PATH"].contains(&name) {
            wanted.push((name.to_owned(), value.to_owned()));
        }
    }
    wanted
}

pub(super) fn is_running() -> Result<bool, Rejection> {
    within_deadline(RejectionKind::Frozen, server::is_running)
}

pub(super) fn send(settings: &Settings, server: &Server, notification: &Notification) -> Result<Receipt, Rejection> {
    if let Some(why) = server.holds_back(notification.urgency) {
        return Err(RejectionKind::NotNow.because(why));
    }
    let targets = target::targets(notification);
    let order = PopupOrder {
        popup: layout::popup(notification, &targets, server, settings),
        link: notification.link().map(str::to_owned),
        number: notification.popup_number,
        targets,
        is_bulletin: notification.is_bulletin,
        shown_at: notification.at,
        snoozes: settings.snoozes.clone(),
    };
    if let Some(sent) = handover::send(&settings.relaunch, &order) {
        return sent;
    }
    // No process could be started, and a popup with no buttons is better than none.
    order.popup.show_and_leave()?;
    Ok(Receipt::default())
}

/// Describes the notification server, for `doctor`.
pub(super) fn probe() -> Result<String, Rejection> {
    let server = ask()?;
    let buttons = match server.family {
        Family::Mako => MAKO_RECIPE,
        _ if server.has_buttons => "",
        _ => ", which has no buttons",
    };
    let waits = server.holds_back(Urgency::Normal).map(|why| format!("; {why}, so reminders wait until that ends"));
    Ok(format!("{} {}{buttons}{}", server.name, server.version, waits.unwrap_or_default()))
}
