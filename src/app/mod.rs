//! What nudj does, whoever asks for it. Each part returns a report, and none writes to the terminal.

pub mod backup;
pub mod change;
pub mod doctor;
pub mod history;
pub mod import;
pub mod tick;
pub mod undo;

use anyhow::Result;

use crate::store::{Access, Store};
use crate::system::context::Context;

pub fn open(context: &Context, access: Access) -> Result<Store> {
    Store::open(&context.db, access, context.zones.clone())
}
