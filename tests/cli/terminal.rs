//! A real terminal, in a tmux of its own.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::deadline::wait_for;
use crate::home::{Home, NUDJ, Ran};

static TERMINALS_OPENED: AtomicUsize = AtomicUsize::new(0);

pub struct Terminal<'a> {
    home: &'a Home,
    socket: PathBuf,
}

impl<'a> Terminal<'a> {
    /// Runs nudj in 80 columns. When it ends, the screen gets its exit code, and "whole" if the terminal's settings
    /// are as they were.
    #[track_caller]
    pub fn run(home: &'a Home, line: &str) -> Self {
        let script =
            format!("before=$(stty -g); {NUDJ} {line}; echo \"exit $?\"; [ $before = $(stty -g) ] && echo whole; cat");
        Self::open(home, 80, &["sh", "-c", &script])
    }

    #[track_caller]
    pub fn open(home: &'a Home, columns: u32, program: &[&str]) -> Self {
        home.set("LANG", "C.UTF-8");
        // `kill-server` returns while the server still listens, so a terminal that reused its socket could die with it.
        let socket = home.path(&format!("tmux-{}", TERMINALS_OPENED.fetch_add(1, Ordering::Relaxed)));
        let terminal = Self { home, socket };
        terminal.tmux(&[&["new-session", "-d", "-x", &columns.to_string(), "-y", "60"], program].concat()).exits(0);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.home.program("tmux").args(["-u", "-f", "/dev/null", "-S"]).arg(&self.socket).args(arguments))
    }

    #[track_caller]
    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"]).exits(0).stdout
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        wait_for(|| self.screen().contains(text));
        self
    }

    #[track_caller]
    pub fn types(&self, text: &str) -> &Self {
        self.tmux(&["send-keys", "-l", text]).exits(0);
        self
    }

    #[track_caller]
    pub fn presses(&self, key: &str) -> &Self {
        self.tmux(&["send-keys", key]).exits(0);
        self
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.tmux(&["capture-pane", "-p"]).stdout);
        }
        self.tmux(&["kill-server"]);
    }
}
