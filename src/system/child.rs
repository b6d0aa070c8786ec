//! Runs a program of the user's choice for a limited time. No shell is involved.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

/// How long to wait for more output once the program has ended. The wait needs a limit, because a process that the
/// program has left behind can hold the pipe open.
const GRACE: Duration = Duration::from_millis(500);

pub struct Limits {
    pub time: Duration,
    /// How much of each output is kept.
    pub bytes: u64,
}

pub enum ChildError {
    CannotRun(io::Error),
    /// The program ran too long and was killed, with its process group if it has one.
    TimedOut,
}

pub struct Ended {
    pub status: ExitStatus,
    pub stdout: Output,
    pub stderr: Output,
}

/// What a program writes to a pipe. A thread reads it, and nothing waits for that thread, since the pipe may never
/// close.
pub struct Output(Receiver<Vec<u8>>);

impl Output {
    fn of(pipe: Option<impl Read + Send + 'static>, most_bytes: u64) -> Self {
        let (sender, pieces) = mpsc::channel();
        if let Some(pipe) = pipe {
            thread::spawn(move || forward(pipe, most_bytes, sender));
        }
        Self(pieces)
    }

    /// The bytes that have come, and whether the reading came to an end. If it did not, the pipe is still open.
    pub fn bytes(self) -> (Vec<u8>, bool) {
        let mut bytes = Vec::new();
        loop {
            match self.0.recv_timeout(GRACE) {
                Ok(piece) => bytes.extend(piece),
                Err(error) => return (bytes, error == RecvTimeoutError::Disconnected),
            }
        }
    }
}

/// Passes on the first `most_bytes` of a pipe. The rest is read and thrown away, so that the program does not block on
/// it.
fn forward(pipe: impl Read, most_bytes: u64, sender: Sender<Vec<u8>>) {
    let mut wanted = pipe.take(most_bytes);
    let mut piece = vec![0; 1 << 16];
    while let Ok(length @ 1..) = wanted.read(&mut piece) {
        let _ = sender.send(piece[..length].to_vec());
    }
    drop(sender);
    let _ = io::copy(&mut wanted.into_inner(), &mut io::sink());
}

/// The caller chooses which streams are pipes. `input` goes to the standard input, if that is one.
pub fn run(command: &mut Command, input: Vec<u8>, limits: &Limits) -> Result<Ended, ChildError> {
    let mut child = command.spawn().map_err(ChildError::CannotRun)?;
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || stdin.write_all(&input));
    }
    let stdout = Output::of(child.stdout.take(), limits.bytes);
    let stderr = Output::of(child.stderr.take(), limits.bytes);
    if let Some(status) = child.wait_timeout(limits.time).map_err(ChildError::CannotRun)? {
        return Ok(Ended { status, stdout, stderr });
    }
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    if child.kill().is_ok() {
        let _ = child.wait();
    }
    Err(ChildError::TimedOut)
}
