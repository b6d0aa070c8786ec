//! The phone, through ntfy. `docs/phone.md` has the rules.
//!
//! A sync (`sync.rs`) records the buttons that were pressed, and keeps a *copy* of each coming notification scheduled
//! on the server for a minute after its time. That copy rings the phone if no machine is on. A tick (`publisher.rs`)
//! publishes a message with the same id on time, which replaces the copy. Machines share nothing here but the server,
//! so each first polls it to see what the others have done.

mod compose;
mod copies;
mod ids;
mod plan;
mod presses;
mod publisher;
mod quota;
mod reply;
mod server_state;
mod setup;
mod sync;

use std::time::Duration;

pub(crate) use presses::Unmatched;
pub(crate) use publisher::{Packing, Publisher, TIME_ALLOWED};
pub(crate) use setup::{examine, set_up};
pub(crate) use sync::{Freshness, PhoneSync, Tally, has_new_replies};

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
