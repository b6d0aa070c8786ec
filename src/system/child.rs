//! Runs a program of the user's choice for a limited time. No shell is involved.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

/// How long a pipe may be silent after the program has ended. A process that it has left behind can hold one open.
const GRACE: Duration = Duration::from_millis(500);

pub struct Limits {
    pub time: Duration,
    /// How much of each output is kept.
    pub bytes: u64,
}

pub enum Failure {
    CannotRun(io::Error),
    /// It has been killed, with its process group if it has one.
    TimedOut,
}

pub struct Ended {
    pub status: ExitStatus,
    pub stdout: Output,
    pub stderr: Output,
}

/// What a program has written to a pipe, which is read by a thread that is never waited for.
pub struct Output(Receiver<Vec<u8>>);

impl Output {
    fn of(pipe: Option<impl Read + Send + 'static>, most_bytes: u64) -> Self {
        let (sender, pieces) = mpsc::channel();
        if let Some(pipe) = pipe {
            thread::spawn(move || {
                let mut wanted = pipe.take(most_bytes);
                let mut piece = vec![0; 1 << 16];
                while let Ok(length @ 1..) = wanted.read(&mut piece) {
                    let _ = sender.send(piece[..length].to_vec());
                }
                drop(sender);
                io::copy(&mut wanted.into_inner(), &mut io::sink())
            });
        }
        Self(pieces)
    }

    /// All that has come, and whether that is known to be the whole.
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

/// The caller chooses which streams are pipes. `input` goes to the standard input, if that is one.
pub fn run(command: &mut Command, input: Vec<u8>, limits: &Limits) -> Result<Ended, Failure> {
    let mut child = command.spawn().map_err(Failure::CannotRun)?;
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || stdin.write_all(&input));
    }
    let stdout = Output::of(child.stdout.take(), limits.bytes);
    let stderr = Output::of(child.stderr.take(), limits.bytes);
    if let Some(status) = child.wait_timeout(limits.time).map_err(Failure::CannotRun)? {
        return Ok(Ended { status, stdout, stderr });
    }
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    let _ = child.kill().and_then(|()| child.wait());
    Err(Failure::TimedOut)
}
