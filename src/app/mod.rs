//! What nudj does, whoever asks for it. Each part returns a report, and none writes to the terminal.

pub mod add;
pub mod answer;
pub mod backup;
pub mod change;
mod differences;
pub mod doctor;
pub mod edit;
pub mod history;
pub mod import;
pub mod names;
pub mod options;
pub mod popup;
pub mod punctual;
pub mod remove;
pub mod report;
pub mod status;
pub mod sync;
pub mod tick;
pub mod undo;

use anyhow::Result;

use crate::channel::{Channels, desktop};
use crate::store::{Access, Store};
use crate::system::config::Config;
use crate::system::context::Context;
use crate::system::relaunch::Relaunch;

pub fn open(context: &Context, access: Access) -> Result<Store> {
    Store::open(&context.db, access, context.zones.clone(), context.holidays.clone())
}

fn channels(context: &Context, config: &Config) -> Channels {
    let desktop =
        desktop::Settings { relaunch: Relaunch::new(context), snooze: config.snooze(), sound: config.sound.clone() };
    Channels::new(desktop, config.command(), config.command_timeout())
}
