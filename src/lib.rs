//! The parts of the `nudj` command. `docs/architecture.md` says how they fit; this is not a stable library interface.

mod backup;
mod channel;
pub mod cli;
mod config;
mod context;
mod doctor;
pub mod english;
mod heartbeat;
pub mod ical;
mod import;
mod install;
pub mod phrase;
pub mod problem;
pub mod reminder;
pub mod schedule;
mod store;
mod text;
mod tick;
mod ui;
pub mod zone;
