//! Hands a notification to a program of the user's choice. No shell is involved.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustix::fs::Access;
use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

use super::{Notification, Refusal, Rejection};
use crate::base::text::one_line;
use crate::system::context::variable;

const NOT_SET: &str = "no command is set in the config file";

pub fn send(command: &[String], timeout: Duration, notification: &Notification) -> Result<(), Rejection> {
    let (program, arguments) = command.split_first().ok_or(NOT_SET.to_owned())?;
    let cannot_run = |error: io::Error| Rejection::from(format!("cannot run {program}: {error}"));
    let input = serde_json::to_string(&notification.items).map_err(|error| error.to_string())? + "\n";
    let mut child = Command::new(program)
        .args(arguments)
        .env("NUDJ_TITLE", &notification.title)
        .env("NUDJ_BODY", &notification.body)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()
        .map_err(cannot_run)?;
    // Both pipes are served by threads that are never waited for: the program may leave children that hold them.
    let (stdin, stderr) = (child.stdin.take(), child.stderr.take());
    let (sender, complaint) = mpsc::channel();
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    thread::spawn(move || -> io::Result<u64> {
        let (mut stderr, mut start) = (stderr.ok_or(io::ErrorKind::BrokenPipe)?, Vec::new());
        stderr.by_ref().take(300).read_to_end(&mut start)?;
        let _ = sender.send(String::from_utf8_lossy(&start).into_owned());
        io::copy(&mut stderr, &mut io::sink())
    });
    match child.wait_timeout(timeout).map_err(cannot_run)? {
        Some(status) if status.success() => Ok(()),
        Some(status) => {
            let said = complaint.recv_timeout(Duration::from_millis(200)).unwrap_or_default();
            Err(format!("{program} failed ({status}) {}", one_line(&said)).trim_end().to_owned().into())
        }
        None => {
            let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            let _ = child.kill().and_then(|()| child.wait());
            let cause = format!("{program} timed out and was killed after {} seconds", timeout.as_secs());
            Err(Refusal::TimedOut.because(cause))
        }
    }
}

pub fn probe(command: &[String]) -> Result<String, Rejection> {
    let program = command.first().ok_or(NOT_SET.to_owned())?;
    let path = variable("PATH").unwrap_or_default();
    let places = match program.contains('/') {
        true => vec![Path::new(program).to_owned()],
        false => std::env::split_paths(&path).map(|folder| folder.join(program)).collect(),
    };
    let found = places.into_iter().find(|file| file.is_file() && rustix::fs::access(file, Access::EXEC_OK).is_ok());
    let missing = || format!("{program} is not a program that can be run, with PATH={}", path.display()).into();
    found.map(|file| file.display().to_string()).ok_or_else(missing)
}
