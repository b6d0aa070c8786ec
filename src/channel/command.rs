//! Hands a notification to a program of the user's choice. No shell is involved.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Notification, Rejection, RejectionKind};
use crate::base::text::one_line;
use crate::system::child::{self, Failure, Limits};
use crate::system::context::variable;

const NOT_SET: &str = "no command is set in the config file";

/// How much is repeated of what a program that fails has said.
const COMPLAINT_BYTES: u64 = 300;

pub fn send(words: &[String], timeout: Duration, notification: &Notification) -> Result<(), Rejection> {
    let (program, arguments) = words.split_first().ok_or(NOT_SET.to_owned())?;
    let input = serde_json::to_string(&notification.items).map_err(|error| error.to_string())? + "\n";
    let mut command = Command::new(program);
    command.args(arguments).env("NUDJ_TITLE", &notification.title).env("NUDJ_BODY", &notification.body);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0);
    match child::run(&mut command, input.into_bytes(), &Limits { time: timeout, bytes: COMPLAINT_BYTES }) {
        Ok(ended) if ended.status.success() => Ok(()),
        Ok(ended) => {
            let said = String::from_utf8_lossy(&ended.stderr.bytes().0).into_owned();
            Err(format!("{program} failed ({}) {}", ended.status, one_line(&said)).trim_end().to_owned().into())
        }
        Err(Failure::CannotRun(error)) => Err(format!("cannot run {program}: {error}").into()),
        Err(Failure::TimedOut) => {
            let cause = format!("{program} timed out and was killed after {} seconds", timeout.as_secs());
            Err(RejectionKind::TimedOut.because(cause))
        }
    }
}

pub fn probe(words: &[String]) -> Result<String, Rejection> {
    let program = words.first().ok_or(NOT_SET.to_owned())?;
    match which::which(program) {
        Ok(file) => Ok(file.display().to_string()),
        Err(_) => {
            let path = variable("PATH").unwrap_or_default();
            Err(format!("{program} is not a program that can be run, with PATH={}", path.display()).into())
        }
    }
}
