//! Hands a notification to a program of the user's choice. No shell is involved.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Notification, Rejection, RejectionKind};
use crate::base::text::one_line;
use crate::system::child::{self, ChildError, Limits};
use crate::system::context::variable;

const NOT_SET: &str = "no command is set in the config file";

/// How much of a failed program's stderr goes into the error.
const COMPLAINT_BYTES: u64 = 300;

pub(super) fn send(words: &[String], timeout: Duration, notification: &Notification) -> Result<(), Rejection> {
    let Some((program, arguments)) = words.split_first() else { return Err(NOT_SET.to_owned().into()) };
    let input = serde_json::to_string(&notification.notices).map_err(|error| error.to_string())? + "\n";
    let mut command = Command::new(program);
    command.args(arguments).env("NUDJ_TITLE", &notification.title).env("NUDJ_BODY", &notification.body);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0);
    match child::run(&mut command, input.into_bytes(), &Limits { time: timeout, bytes: COMPLAINT_BYTES }) {
        Ok(ended) if ended.status.success() => Ok(()),
        Ok(ended) => {
            let (stderr, _) = ended.stderr.bytes();
            let cause = format!("{program} failed ({}) {}", ended.status, one_line(&String::from_utf8_lossy(&stderr)));
            Err(RejectionKind::Failed.because(cause.trim_end()))
        }
        Err(ChildError::CannotRun(error)) => Err(format!("cannot run {program}: {error}").into()),
        Err(ChildError::TimedOut) => {
            let cause = format!("{program} timed out and was killed after {} seconds", timeout.as_secs());
            Err(RejectionKind::TimedOut.because(cause))
        }
    }
}

/// The file of the program, if it can be run.
pub(super) fn probe(words: &[String]) -> Result<String, Rejection> {
    let Some(program) = words.first() else { return Err(NOT_SET.to_owned().into()) };
    match which::which(program) {
        Ok(file) => Ok(file.display().to_string()),
        Err(_) => {
            let path = variable("PATH").unwrap_or_default();
            Err(format!("{program} is not a program that can be run, with PATH={}", path.display()).into())
        }
    }
}
