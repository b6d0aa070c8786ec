//! Starts this program again, as a process that outlives its starter and keeps none of the starter's files open.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::context::{Context, variable};

#[derive(Clone, Debug)]
pub struct Relaunch {
    db: PathBuf,
    config: PathBuf,
}

impl Relaunch {
    pub fn new(context: &Context) -> Self {
        Self { db: context.db.clone(), config: context.config_path.clone() }
    }

    /// The command, with the same database and config file. Its subcommand should begin with [`detach`].
    pub fn command(&self) -> io::Result<Command> {
        // The new process must not inherit the lock of `flock FILE nudj tick`, or a pipe whose reader waits for its
        // end.
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
        let mut command = this_program();
        command.arg("--db").arg(&self.db).arg("--config").arg(&self.config);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // It runs in the home folder, as a scheduler's jobs do, so that it keeps no other disk from being unmounted.
        match variable("HOME").map(PathBuf::from) {
            Some(home) if home.is_dir() => command.current_dir(home),
            _ => command.current_dir("/"),
        };
        if let Some(folder) = variable("TZDIR") {
            command.env("TZDIR", std::path::absolute(folder)?);
        }
        Ok(command)
    }
}

/// The program that is running, even if an upgrade has replaced its file.
pub fn this_program() -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg0("nudj");
    command
}

/// Leaves the starter's session, so that the closing of its terminal does not end this process.
pub fn detach() {
    // It fails only for a process that was not started by `Relaunch`, which can stay where it is.
    let _ = rustix::process::setsid();
}
