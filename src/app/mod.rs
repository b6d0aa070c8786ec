//! What nudj does, whoever asks for it. Each part returns a report, and none writes to the terminal.

pub(crate) mod add;
pub(crate) mod answer;
pub(crate) mod backup;
pub(crate) mod change;
mod command_words;
mod differences;
pub(crate) mod doctor;
pub(crate) mod edit;
mod erase;
pub(crate) mod export;
pub(crate) mod follow;
pub(crate) mod history;
pub(crate) mod import;
pub(crate) mod import_report;
mod last_shown;
pub(crate) mod look;
pub(crate) mod names;
mod names_and_time;
pub(crate) mod options;
pub(crate) mod phone;
pub(crate) mod popup;
pub(crate) mod punctual;
pub(crate) mod remove;
pub(crate) mod repair;
pub(crate) mod report;
pub(crate) mod review;
pub(crate) mod sync;
pub(crate) mod sync_job;
pub(crate) mod tick;
pub(crate) mod undo;

use anyhow::Result;

use crate::channel::{Channels, Notification, Rejection, desktop};
use crate::reminder::Via;
use crate::store::{Access, Store};
use crate::system::context::Context;
use crate::system::relaunch::Relaunch;

/// Opens the database. If it has been lost, this fails, so that the loss is not mistaken for having no reminders.
pub(crate) fn open(context: &Context, access: Access) -> Result<Store> {
    match repair::loss(context) {
        Some(problem) => Err(problem.into()),
        None => open_even_if_lost(context, access),
    }
}

/// Creates the database if there is none, for a job that is about to need it.
pub(crate) fn create_the_database(context: &Context) -> Result<()> {
    open(context, Access::Create)?;
    Ok(())
}

/// Opens the database without the check for a loss. An import uses this to restore a backup in place of a lost one.
fn open_even_if_lost(context: &Context, access: Access) -> Result<Store> {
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
    channels.send(via, notification, || phone::Publisher::connect(context, None)?.send(notification))?;
    Ok(())
}
