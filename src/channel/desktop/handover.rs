//! Hands a popup to a process of its own.
//!
//! GNOME keeps only three notifications for each process, and it and dunst tell only the sender of a press. The tick
//! writes a `PopupOrder` as one line of JSON, and reads each `PopupProgress` as one. It closes the process's input
//! once the delivery is recorded.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};

use serde::{Deserialize, Serialize};

use super::deadline::{DEADLINE, no_answer};
use super::popup::Popup;
use super::target::PopupTarget;
use crate::channel::{Receipt, Rejection, RejectionKind};
use crate::system::relaunch::Relaunch;
use crate::zone::Instant;

/// All that a popup's process has to know.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PopupOrder {
    pub popup: Popup,
    /// What its Open button opens.
    pub link: Option<String>,
    /// The number by which the store knows the popup.
    pub number: i64,
    #[serde(rename = "subjects")]
    pub targets: Vec<PopupTarget>,
    pub is_bulletin: bool,
    pub shown_at: Instant,
    pub snoozes: Vec<String>,
}

/// What a popup's process reports: `Sending`, and then one of the other two.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum PopupProgress {
    Sending,
    Accepted,
    Rejected(String),
}

/// How far the exchange with the process has got.
enum Exchange {
    /// The order is written. The pipe is handed back, to be kept open until the delivery is recorded.
    Ordered(ChildStdin),
    Heard(PopupProgress),
}

/// Starts a process for a popup, and waits until the server has accepted or rejected it. Returns `None` if no process
/// got as far as sending, in which case the caller can send the popup itself with no risk of showing it twice.
pub(super) fn send(relaunch: &Relaunch, order: &PopupOrder) -> Option<Result<Receipt, Rejection>> {
    let line = serde_json::to_string(order).ok()? + "\n";
    let mut command = relaunch.command().ok()?;
    command.arg("__popup").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().ok()?;
    let stdin = child.stdin.take()?;
    let stdout = child.stdout.take()?;
    let (sender, exchanges) = mpsc::channel();
    // The pipes have no time limit, so another thread uses them. If it cannot start, `exchanges` is disconnected.
    let _ = std::thread::Builder::new().spawn(move || exchange(&line, stdin, stdout, &sender));

    let mut receipt = Receipt::default();
    let mut has_begun_sending = false;
    let rejection = loop {
        match exchanges.recv_timeout(DEADLINE) {
            Ok(Exchange::Ordered(stdin)) => receipt = Receipt { _popup: Some(stdin) },
            Ok(Exchange::Heard(PopupProgress::Sending)) => has_begun_sending = true,
            Ok(Exchange::Heard(PopupProgress::Accepted)) => return Some(Ok(receipt)),
            Ok(Exchange::Heard(PopupProgress::Rejected(cause))) => break cause.into(),
            Err(RecvTimeoutError::Timeout) => break no_answer(RejectionKind::TimedOut),
            Err(RecvTimeoutError::Disconnected) => break RejectionKind::TimedOut.because("the popup's process died"),
        }
    };
    if child.kill().is_ok() {
        let _ = child.wait();
    }
    if has_begun_sending { Some(Err(rejection)) } else { None }
}

/// Writes the order and passes on the process's two reports. It gives up at the first error.
fn exchange(order: &str, mut stdin: ChildStdin, stdout: ChildStdout, sender: &Sender<Exchange>) -> Option<()> {
    stdin.write_all(order.as_bytes()).ok()?;
    sender.send(Exchange::Ordered(stdin)).ok()?;
    for line in BufReader::new(stdout).lines().take(2) {
        let progress = serde_json::from_str(&line.ok()?).ok()?;
        sender.send(Exchange::Heard(progress)).ok()?;
    }
    Some(())
}
