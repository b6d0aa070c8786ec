//! The parts of the `nudj` command. `docs/architecture.md` says how they fit; this is not a stable library interface.

#![warn(unreachable_pub)]

mod app;
pub mod base;
mod channel;
pub mod cli;
pub mod dav;
pub mod holidays;
pub mod ical;
mod install;
pub mod net;
pub mod phrase;
pub mod reminder;
pub mod schedule;
pub mod sources;
mod store;
pub mod system;
mod ui;
pub mod zone;
