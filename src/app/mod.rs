//! What nudj does, whoever asks for it. Each part returns a report, and none writes to the terminal.

pub mod backup;
pub mod doctor;
pub mod import;
pub mod tick;

use anyhow::Result;

use crate::store::{Access, Store};
use crate::system::context::Context;

pub fn open(context: &Context, access: Access) -> Result<Store> {
    Store::open(&context.db, access, context.zones.clone())
}
