//! Every wait of these tests, each with a deadline, so that a stuck program fails its test.

use std::fs;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use wait_timeout::ChildExt;

use crate::home::Ran;

/// Far longer than anything takes on a slow and busy machine. It tells stuck from slow, and measures no speed.
pub const DEADLINE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn wait_for(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < DEADLINE, "what the test waits for has not happened after {DEADLINE:?}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Makes a blocking call that has no timeout of its own. Gives `None` if it panics or does not return in time.
pub fn in_time<T: Send + 'static>(call: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(call()).is_ok());
    receiver.recv_timeout(DEADLINE).ok()
}

/// Delays that grow by a factor, so that kills after each of them sweep the whole of a run on a machine of any speed.
/// The caller stops once a run ends before its kill, and the test fails if none has by the deadline.
pub fn growing_delays(factor: f64) -> impl Iterator<Item = Duration> {
    let start = Instant::now();
    std::iter::successors(Some(Duration::from_millis(1)), move |delay| {
        assert!(start.elapsed() < DEADLINE, "no run has finished its work after {DEADLINE:?}");
        Some(delay.mul_f64(factor))
    })
}

/// A process whose output is being collected. It is killed when this is dropped.
pub struct Running {
    child: Child,
    /// The command line, for messages.
    line: String,
    stdout: Pipe,
    stderr: Pipe,
}

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let line = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
        let mut child = match command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
            Ok(child) => child,
            Err(error) => panic!("cannot start {line}: {error}"),
        };
        let stdout = Pipe::collect(child.stdout.take().unwrap());
        let stderr = Pipe::collect(child.stderr.take().unwrap());
        Self { child, line, stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn has_open(&self, file: &Path) -> bool {
        let Ok(descriptors) = fs::read_dir(format!("/proc/{}/fd", self.id())) else { return false };
        descriptors.flatten().any(|descriptor| fs::read_link(descriptor.path()).is_ok_and(|target| target == file))
    }

    pub fn stderr_so_far(&self) -> String {
        self.stderr.text()
    }

    pub fn signal(&mut self, signal: Signal) {
        // The id of a process that has been waited for may be another's by now.
        if !self.has_ended() {
            kill_process(Pid::from_child(&self.child), signal).unwrap();
        }
    }

    /// Gives `None` if it is still running at the deadline.
    pub fn wait(&mut self) -> Option<ExitStatus> {
        self.child.wait_timeout(DEADLINE).unwrap()
    }

    /// Waits for it to exit by itself.
    #[track_caller]
    pub fn finish(mut self) -> Ran {
        let (status, ran) = self.outcome();
        assert!(status.code().is_some(), "{} ended with {status}: {ran:#?}", self.line);
        ran
    }

    /// The code is [`Ran::KILLED`], unless it had ended already.
    #[track_caller]
    pub fn kill(mut self) -> Ran {
        self.signal(Signal::KILL);
        self.outcome().1
    }

    #[track_caller]
    fn outcome(&mut self) -> (ExitStatus, Ran) {
        let Some(status) = self.wait() else {
            panic!("{} is stuck after {DEADLINE:?}. It wrote:\n{}{}", self.line, self.stdout.text(), self.stderr.text())
        };
        let is_whole = self.stdout.closes_in_time() && self.stderr.closes_in_time();
        assert!(is_whole, "{} has ended, but a process that it started keeps its output open", self.line);
        let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap());
        (status, Ran { code, stdout: self.stdout.whole_text(), stderr: self.stderr.whole_text() })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait_timeout(DEADLINE);
    }
}

/// A pipe that a thread reads to its end, so that its writer never blocks.
struct Pipe {
    bytes: Arc<Mutex<Vec<u8>>>,
    closed: Receiver<()>,
}

impl Pipe {
    fn collect(mut pipe: impl Read + Send + 'static) -> Self {
        let (sender, closed) = mpsc::channel();
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let collected = bytes.clone();
        thread::spawn(move || {
            let mut piece = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut piece) {
                collected.lock().unwrap().extend(&piece[..length]);
            }
            drop(sender);
        });
        Self { bytes, closed }
    }

    fn closes_in_time(&self) -> bool {
        self.closed.recv_timeout(DEADLINE) == Err(RecvTimeoutError::Disconnected)
    }

    /// What has come so far, which may end in the middle of a character.
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }

    fn whole_text(&self) -> String {
        String::from_utf8(std::mem::take(&mut self.bytes.lock().unwrap())).unwrap()
    }
}
