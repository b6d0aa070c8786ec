//! Opens a web address in the user's browser. No shell sees the address.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::base::problem::{Problem, fail};

/// `xdg-open` may stay for as long as the browser does, so it is watched only long enough to see an early failure.
const WATCHED_FOR: Duration = Duration::from_secs(2);

/// `variables` are added to the environment of `xdg-open`.
pub fn open(link: &str, variables: &[(String, String)]) -> Result<(), Problem> {
    let mut command = Command::new("xdg-open");
    command.arg(link).envs(variables.iter().cloned()).process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    match command.spawn().and_then(|mut child| child.wait_timeout(WATCHED_FOR)) {
        Ok(Some(status)) if !status.success() => Err(fail(format!("xdg-open found no browser that works ({status})"))),
        Ok(_) => Ok(()),
        Err(error) => Err(fail(format!("cannot run xdg-open: {error}")).hint("it is in the package xdg-utils")),
    }
}
