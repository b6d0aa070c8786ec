//! Desktop notifications over the session bus. `docs/delivery.md` has what each desktop does.

mod handover;
mod popup;
mod server;

use std::sync::mpsc;
use std::time::Duration;

pub use handover::{Order, Progress};
pub use popup::{Button, Ending, OpenPopup, Popup};
pub use server::Server;

use super::{Notification, Receipt, Rejection, RejectionKind};
use crate::system::config::Sound;
use crate::system::context::variable;
use crate::system::relaunch::Relaunch;
use server::Family;

const MAKO_RECIPE: &str = "; it draws no buttons and shows nothing over a fullscreen window, unless its config has \
    [app-name=nudj] with layer=overlay and on-button-middle=exec makoctl invoke -n \"$id\" done";

const DEADLINE: Duration = Duration::from_secs(4);

pub struct Settings {
    /// How to start the process that stays with a popup.
    pub relaunch: Relaunch,
    /// A length or a time for each Snooze button.
    pub snoozes: Vec<String>,
    pub sound: Sound,
}

/// A frozen server or bus hangs a call for good, so each runs on a thread that can be left behind.
fn within_deadline<T: Send + 'static>(
    on_timeout: RejectionKind,
    call: impl FnOnce() -> Result<T, Rejection> + Send + 'static,
) -> Result<T, Rejection> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(call())).map_err(|error| error.to_string())?;
    receiver.recv_timeout(DEADLINE).unwrap_or_else(|_| Err(no_answer(on_timeout)))
}

fn no_answer(kind: RejectionKind) -> Rejection {
    kind.because(format!("the notification server did not answer within {} seconds", DEADLINE.as_secs()))
}

pub fn ask() -> Result<Server, Rejection> {
    match within_deadline(RejectionKind::Frozen, Server::ask) {
        // With no session, the bus tries to start a server that never comes up.
        Err(rejection) if rejection.kind == RejectionKind::Frozen && matches!(is_running(), Ok(false)) => {
            Err(server::none_started())
        }
        asked => asked,
    }
}

/// The variables by which a program finds the screen. A job of cron has none, so these are the notification server's.
pub fn variables_of_the_session() -> Vec<(String, String)> {
    if variable("DISPLAY").or(variable("WAYLAND_DISPLAY")).is_some() {
        return Vec::new();
    }
    let Ok(process) = within_deadline(RejectionKind::Frozen, server::process_id) else { return Vec::new() };
    let all = std::fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
    let mut wanted = Vec::new();
    for (name, value) in String::from_utf8_lossy(&all).split('\0').filter_map(|entry| entry.split_once('=')) {
        if name.starts_with("XDG_") || ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "BROWSER", "PATH"].contains(&name) {
            wanted.push((name.to_owned(), value.to_owned()));
        }
    }
    wanted
}

pub fn is_running() -> Result<bool, Rejection> {
    within_deadline(RejectionKind::Frozen, server::is_running)
}

pub fn send(settings: &Settings, server: &Server, notification: &Notification) -> Result<Receipt, Rejection> {
    if let Some(why) = server.holds_back(notification.urgent) {
        return Err(RejectionKind::NotNow.because(why));
    }
    let popup = Popup::new(notification, server, settings);
    let order = Order {
        popup: popup.clone(),
        link: notification.link().map(str::to_owned),
        number: notification.popup,
        subjects: notification.subjects(),
        is_bulletin: notification.is_bulletin,
        shown_at: notification.at,
        snoozes: settings.snoozes.clone(),
    };
    match handover::send(&settings.relaunch, &order) {
        Some(sent) => sent,
        None => popup.show_and_leave().map(|()| Receipt::default()),
    }
}

pub fn probe() -> Result<String, Rejection> {
    let server = ask()?;
    let buttons = match server.family {
        Family::Mako => MAKO_RECIPE,
        _ if server.has_buttons => "",
        _ => ", which has no buttons",
    };
    let waits = server.holds_back(false).map(|why| format!("; {why}, so reminders wait until that ends"));
    Ok(format!("{} {}{buttons}{}", server.name, server.version, waits.unwrap_or_default()))
}
