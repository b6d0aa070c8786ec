//! Asks a program of the user's choice for a password or a token. No shell is involved.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::base::problem::{Problem, fail, refuse};
use crate::system::child::{self, ChildError, Limits};

/// The time is long enough to unlock a keyring.
const LIMITS: Limits = Limits { time: Duration::from_secs(60), bytes: 4096 };

/// Runs a command and returns the first line that it prints. No error shows its output, since that may be the secret.
/// `noun` is `password` or `token`, as in the name of the config file's key.
pub(crate) fn secret(command: &[String], noun: &str) -> Result<String, Problem> {
    let Some((program, arguments)) = command.split_first() else {
        return Err(refuse(format!("{noun}_command needs a program")));
    };
    let failed = |what: String| {
        fail(format!("{noun}_command {what}")).hint(format!("it should print the {noun}; give the program's full path"))
    };
    let mut command = Command::new(program);
    command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null());
    match child::run(&mut command, Vec::new(), &LIMITS) {
        Ok(ended) if ended.status.success() => {
            let (stdout, _) = ended.stdout.bytes();
            let text = String::from_utf8(stdout).unwrap_or_default();
            match text.lines().next() {
                Some(line) if !line.is_empty() => Ok(line.to_owned()),
                _ => Err(failed(format!("printed no {noun}"))),
            }
        }
        Ok(ended) => Err(failed(format!("failed ({})", ended.status))),
        Err(ChildError::CannotRun(error)) => Err(failed(format!("cannot run {program}: {error}"))),
        Err(ChildError::TimedOut) => Err(failed(format!("did not end in {} seconds", LIMITS.time.as_secs()))),
    }
}
