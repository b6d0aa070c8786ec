//! The JSON backup: everything in a store. `docs/import-export.md` describes the format.
//!
//! The history can be gigabytes, so it is never held in memory.

mod entries;
mod export;
mod read;
mod restore;
mod schedule;
mod spool;
mod v1;

pub(super) use entries::WrittenRow;
pub(crate) use export::Export;
pub(crate) use read::Backup;
pub(super) use schedule::WrittenSchedule;
pub(super) use v1::digest;

const FORMAT: &str = "nudj-backup";
const VERSION: u32 = 3;
