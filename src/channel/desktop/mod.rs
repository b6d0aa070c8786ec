//! Desktop notifications over the session bus. `docs/delivery.md` has what each desktop does.

mod handover;
mod popup;
mod server;

use std::sync::mpsc;
use std::time::Duration;

pub use handover::{Order, Progress};
pub use popup::{Button, Ending, Popup};

use super::{Notification, Receipt, Refusal, Rejection};
use crate::schedule::Span;
use crate::system::config::Sound;
use crate::system::relaunch::Relaunch;
use server::Server;

const DEADLINE: Duration = Duration::from_secs(4);

pub struct Settings {
    /// How to start the process that stays with a popup.
    pub relaunch: Relaunch,
    /// The length of the Snooze button's snooze.
    pub snooze: Span,
    pub sound: Sound,
}

/// A frozen server or bus hangs a call for good, so each runs on a thread that can be left behind.
fn within_deadline<T: Send + 'static>(
    on_timeout: Refusal,
    call: impl FnOnce() -> Result<T, Rejection> + Send + 'static,
) -> Result<T, Rejection> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(call())).map_err(|error| error.to_string())?;
    receiver.recv_timeout(DEADLINE).unwrap_or_else(|_| Err(no_answer(on_timeout)))
}

fn no_answer(kind: Refusal) -> Rejection {
    kind.because(format!("the notification server did not answer within {} seconds", DEADLINE.as_secs()))
}

pub fn send(settings: &Settings, notification: &Notification) -> Result<Receipt, Rejection> {
    // Asking first finds a frozen server without queueing a notification that it would show later.
    let server = within_deadline(Refusal::Frozen, Server::ask)?;
    if server.would_discard(notification.urgent) {
        return Err(Refusal::NotNow.because("do not disturb is on"));
    }
    let popup = Popup::new(notification, &server, settings);
    let order = Order {
        popup: popup.clone(),
        subjects: notification.subjects(),
        shown_at: notification.at,
        snooze: settings.snooze,
    };
    match handover::send(&settings.relaunch, &order) {
        Some(sent) => sent,
        None => popup.show_and_leave().map(|()| Receipt::default()),
    }
}

pub fn probe() -> Result<String, Rejection> {
    let server = within_deadline(Refusal::Frozen, Server::ask)?;
    let buttons = if server.has_buttons { "" } else { ", which has no buttons" };
    let waits =
        if server.would_discard(false) { "; do not disturb is on, so reminders wait until it ends" } else { "" };
    Ok(format!("{} {}{buttons}{waits}", server.name, server.version))
}
