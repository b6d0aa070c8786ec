//! The phone, through ntfy. `docs/phone.md` has the rules.
//!
//! A sync takes the presses, and keeps a copy of each coming notification scheduled on the server for a minute after its
//! time. A tick publishes the same id on time, which replaces that copy. The server is all that machines share here, so
//! each first looks at what it holds.

mod board;
mod compose;
mod courier;
mod names;
mod plan;
mod presses;
mod setup;
mod visit;
mod wishes;

use std::time::Duration;

pub use courier::{Courier, TIME_ALLOWED};
pub use presses::Unmatched;
pub use setup::{examine, set_up};
pub use visit::{Tally, Visit, has_new_replies};

use crate::base::problem::{Problem, refuse};
use crate::channel::ntfy::Topic;
use crate::system::config::Ntfy;
use crate::system::context::Context;

fn config(context: &Context) -> Result<&Ntfy, Problem> {
    context.config().ntfy.as_ref().ok_or_else(|| refuse("it is not set up").hint("set it up with: nudj phone"))
}

fn connect(context: &Context, time_allowed: Option<Duration>) -> Result<Topic, Problem> {
    Topic::connect(config(context)?, &context.config_path, time_allowed, context.now())
}
