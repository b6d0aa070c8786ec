//! The time limit on every call to the session bus.

use std::sync::mpsc;
use std::time::Duration;

use crate::channel::{Rejection, RejectionKind};

pub(super) const DEADLINE: Duration = Duration::from_secs(4);

/// A frozen server or bus hangs a call for good, so each runs on a thread that can be left behind.
pub(super) fn within_deadline<T: Send + 'static>(
    on_timeout: RejectionKind,
    call: impl FnOnce() -> Result<T, Rejection> + Send + 'static,
) -> Result<T, Rejection> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(call())).map_err(|error| error.to_string())?;
    match receiver.recv_timeout(DEADLINE) {
        Ok(result) => result,
        Err(_) => Err(no_answer(on_timeout)),
    }
}

pub(super) fn no_answer(kind: RejectionKind) -> Rejection {
    kind.because(format!("the notification server did not answer within {} seconds", DEADLINE.as_secs()))
}
