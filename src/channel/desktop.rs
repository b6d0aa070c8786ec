//! Desktop notifications over the session bus.

use std::sync::mpsc;
use std::time::Duration;

use notify_rust::{Hint, Urgency};

use super::{Notification, Rejection, Timeout};

const DEADLINE: Duration = Duration::from_secs(4);

/// A frozen server or bus hangs a call for good, so each runs on a thread that can be left behind.
fn within_deadline<T: Send + 'static>(
    on_timeout: Timeout,
    call: impl FnOnce() -> notify_rust::error::Result<T> + Send + 'static,
) -> Result<T, Rejection> {
    let (sender, receiver) = mpsc::channel();
    let work = move || sender.send(call().map_err(|error| error.to_string()));
    std::thread::Builder::new().spawn(work).map_err(|error| error.to_string())?;
    match receiver.recv_timeout(DEADLINE) {
        Ok(answer) => answer.map_err(|error| format!("cannot reach a notification server: {error}").into()),
        Err(_) => Err(Rejection {
            cause: format!("the notification server did not answer within {} seconds", DEADLINE.as_secs()),
            timeout: Some(on_timeout),
        }),
    }
}

pub fn send(notification: &Notification) -> Result<(), Rejection> {
    // Asking first finds a frozen server without queueing a notification that it would show later.
    let capabilities = within_deadline(Timeout::BeforeSending, notify_rust::get_capabilities)?;
    let body = if capabilities.iter().any(|capability| capability == "body-markup") {
        notification.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    } else {
        notification.body.clone()
    };
    let milliseconds =
        notification.expires.map_or(0, |wait| wait.num_milliseconds().clamp(60_000, i32::MAX.into()) as i32);
    // No desktop-entry hint: GNOME withdraws a notification when a sender that it can match to an app exits.
    let mut popup = notify_rust::Notification::new();
    popup.appname("nudj").summary(&notification.title).body(&body).timeout(milliseconds);
    popup.urgency(if notification.urgent { Urgency::Critical } else { Urgency::Normal });
    if let Some(tag) = &notification.tag {
        popup.hint(Hint::Custom("x-dunst-stack-tag".into(), tag.clone()));
    }
    within_deadline(Timeout::AfterSending, move || popup.show().map(drop))
}

pub fn probe() -> Result<String, Rejection> {
    let server = within_deadline(Timeout::BeforeSending, notify_rust::get_server_information)?;
    Ok(format!("{} {}", server.name, server.version))
}
