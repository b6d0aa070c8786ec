//! Asks a program of the user's choice for a password or a token. No shell is involved.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::base::problem::{Problem, fail, refuse};

/// Long enough to unlock a keyring.
const TIMEOUT: Duration = Duration::from_secs(60);
const MOST_BYTES: u64 = 4096;

/// The first line that it prints. Nothing that it prints is ever repeated, since that may be the secret. `noun` is what
/// the config file calls that.
pub fn secret(command: &[String], noun: &str) -> Result<String, Problem> {
    let (program, arguments) =
        command.split_first().ok_or_else(|| refuse(format!("{noun}_command needs a program")))?;
    let failed = |what: String| {
        fail(format!("{noun}_command {what}")).hint(format!("it should print the {noun}; give the program's full path"))
    };
    let cannot_run = |error| failed(format!("cannot run {program}: {error}"));
    let mut child = Command::new(program)
        .args(arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(cannot_run)?;
    // The thread is never waited for: the program may leave an agent that holds the pipe.
    let (stdout, (sender, first_line)) = (child.stdout.take(), mpsc::channel());
    std::thread::spawn(move || {
        let mut stdout = BufReader::new(stdout?);
        sender.send(stdout.by_ref().take(MOST_BYTES).lines().next()?.ok()?).ok()?;
        std::io::copy(&mut stdout, &mut std::io::sink()).ok()
    });
    match child.wait_timeout(TIMEOUT).map_err(cannot_run)? {
        Some(status) if status.success() => {
            let line = first_line.recv_timeout(Duration::from_secs(2)).ok().filter(|line| !line.is_empty());
            line.ok_or_else(|| failed(format!("printed no {noun}")))
        }
        Some(status) => Err(failed(format!("failed ({status})"))),
        None => {
            let _ = child.kill().and_then(|()| child.wait());
            Err(failed(format!("did not end in {} seconds", TIMEOUT.as_secs())))
        }
    }
}
