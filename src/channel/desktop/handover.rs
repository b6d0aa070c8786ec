//! Hands a popup to a process of its own.
//!
//! GNOME keeps only three notifications for each process, and it and dunst tell only the sender of a press. The tick
//! writes an `Order` on one line and reads a `Progress` on each. It closes the input once the delivery is recorded.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};

use serde::{Deserialize, Serialize};

use super::{DEADLINE, Popup, no_answer};
use crate::channel::{Receipt, Rejection, RejectionKind, Subject};
use crate::system::relaunch::Relaunch;
use crate::zone::Instant;

#[derive(Debug, Serialize, Deserialize)]
pub struct Order {
    pub popup: Popup,
    /// What its Open button opens.
    pub link: Option<String>,
    /// What the popup goes by in the store.
    pub number: i64,
    pub subjects: Vec<Subject>,
    pub is_bulletin: bool,
    pub shown_at: Instant,
    pub snoozes: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Progress {
    Sending,
    Accepted,
    Rejected(String),
}

enum Event {
    Ordered(ChildStdin),
    Heard(Progress),
}

/// `None` if no process got as far as sending.
pub fn send(relaunch: &Relaunch, order: &Order) -> Option<Result<Receipt, Rejection>> {
    let line = serde_json::to_string(order).ok()? + "\n";
    let mut child =
        relaunch.command().ok()?.arg("__popup").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take())?;
    let (sender, events) = mpsc::channel();
    let converse = move || -> Option<()> {
        stdin.write_all(line.as_bytes()).ok()?;
        sender.send(Event::Ordered(stdin)).ok()?;
        for line in BufReader::new(stdout).lines().take(2) {
            sender.send(Event::Heard(serde_json::from_str(&line.ok()?).ok()?)).ok()?;
        }
        Some(())
    };
    let _ = std::thread::Builder::new().spawn(converse);
    let (mut receipt, mut is_sending) = (Receipt::default(), false);
    let rejection = loop {
        match events.recv_timeout(DEADLINE) {
            Ok(Event::Ordered(stdin)) => receipt = Receipt { _popup: Some(stdin) },
            Ok(Event::Heard(Progress::Sending)) => is_sending = true,
            Ok(Event::Heard(Progress::Accepted)) => return Some(Ok(receipt)),
            Ok(Event::Heard(Progress::Rejected(cause))) => break cause.into(),
            Err(RecvTimeoutError::Timeout) => break no_answer(RejectionKind::TimedOut),
            Err(RecvTimeoutError::Disconnected) => break RejectionKind::TimedOut.because("the popup's process died"),
        }
    };
    let _ = child.kill().and_then(|()| child.wait());
    is_sending.then_some(Err(rejection))
}
