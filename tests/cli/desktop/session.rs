//! A private session bus and X server, and the processes that wait on it.

use std::cell::RefCell;
use std::os::unix::net::UnixStream;

use rustix::process::Signal;

use crate::deadline::{Running, wait_for};
use crate::home::Home;

/// A process that ends with the test.
pub struct Daemon(RefCell<Running>);

impl Daemon {
    pub fn start(home: &Home, script: &str) -> Self {
        Self(Running::start(home.program("sh").args(["-c", &format!("exec {script}")])).into())
    }

    pub fn signal(&self, signal: Signal) {
        self.0.borrow_mut().signal(signal);
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.signal(Signal::CONT);
        self.signal(Signal::TERM);
        // One that is still there at the deadline is killed.
        self.0.get_mut().wait();
    }
}

/// The bus. When it ends, so must every popup's process.
pub struct Bus<'a> {
    home: &'a Home,
    pub daemon: Option<Daemon>,
}

impl<'a> Bus<'a> {
    /// No service directory is named, so the bus never starts a server of the machine's.
    pub fn start(home: &'a Home) -> Self {
        let policy = r#"<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>"#;
        let listen = format!("<listen>unix:path={}</listen>", home.path("bus").display());
        home.write("bus.conf", format!("<busconfig><type>session</type>{listen}{policy}</busconfig>"));
        let _ = std::fs::remove_file(home.path("bus"));
        let daemon = Daemon::start(home, "dbus-daemon --config-file=bus.conf --nofork");
        // The socket's file is there a moment before the daemon listens on it.
        wait_for(|| UnixStream::connect(home.path("bus")).is_ok());
        Self { home, daemon: Some(daemon) }
    }
}

impl Drop for Bus<'_> {
    fn drop(&mut self) {
        self.daemon = None;
        if !std::thread::panicking() {
            wait_for(|| self.home.processes("__popup") == 0);
        }
    }
}

pub fn display(home: &Home) -> Daemon {
    let server = Daemon::start(home, "Xvfb -displayfd 3 -screen 0 1000x800x24 -nolisten tcp -noreset 3>display");
    wait_for(|| home.read("display").ends_with('\n'));
    home.set("DISPLAY", format!(":{}", home.read("display").trim()));
    server
}
