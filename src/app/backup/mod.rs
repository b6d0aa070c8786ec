//! The JSON backup: everything in a store. `docs/import-export.md` describes the format.
//!
//! The history can be gigabytes, so it is never held in memory.

mod common;
mod export;
mod read;
mod restore;
mod shared;
mod spool;
mod v1;
mod v2;
mod v2_schedule;

pub use export::Export;
pub use read::Backup;
pub(super) use shared::{WrittenOrigin, WrittenShared};
pub(super) use v1::digest;

const FORMAT: &str = "nudj-backup";
const VERSION: u32 = 2;
