//! What nudj does, whoever asks for it. Each part returns a report, and none writes to the terminal.

pub mod add;
pub mod answer;
pub mod backup;
pub mod change;
mod differences;
pub mod doctor;
pub mod edit;
mod erase;
pub mod export;
pub mod follow;
pub mod history;
pub mod import;
pub mod import_report;
pub mod look;
pub mod names;
pub mod options;
pub mod phone;
pub mod popup;
pub mod punctual;
pub mod remove;
pub mod repair;
pub mod report;
pub mod review;
pub mod sync;
pub mod sync_job;
pub mod tick;
pub mod undo;

use anyhow::Result;

use crate::channel::{Channels, Notification, Rejection, desktop};
use crate::reminder::Via;
use crate::store::{Access, Store};
use crate::system::context::Context;
use crate::system::relaunch::Relaunch;

/// A database that has been lost is not taken for an empty one.
pub fn open(context: &Context, access: Access) -> Result<Store> {
    match repair::loss(context) {
        Some(problem) => Err(problem.into()),
        None => open_anew(context, access),
    }
}

/// Makes the database if there is none, for a job that is about to need it.
pub fn create_the_database(context: &Context) -> Result<()> {
    open(context, Access::Create).map(drop)
}

/// The same as `open` for an import, which is how a backup takes the place of a lost database.
fn open_anew(context: &Context, access: Access) -> Result<Store> {
    Store::open(&context.db, access, context.zones.clone(), context.holidays.clone())
}

fn channels(context: &Context) -> Channels {
    let config = context.config();
    let desktop =
        desktop::Settings { relaunch: Relaunch::new(context), snoozes: config.snoozes(), sound: config.sound.clone() };
    Channels::new(desktop, config.command(), config.command_timeout())
}

/// Sends a notification that is about no reminder, through any channel but stdout.
fn send_plain(
    via: Via,
    notification: &Notification,
    channels: &mut Channels,
    context: &Context,
) -> Result<(), Rejection> {
    channels.send(via, notification, || phone::Courier::call(context, None)?.send(notification)).map(drop)
}
