//! The database: all the SQL, and the migrations.

mod calendars;
mod copies;
mod field;
mod file;
mod followed;
mod history;
mod journal;
mod mirror;
mod open;
mod outbox;
mod phone;
mod query;
pub(crate) mod released;
mod repair;
mod row;
mod salvage;
mod screen;
mod shown;
mod transaction;
mod upgrade;
mod write;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rusqlite::Connection;

pub(crate) use copies::{Copies, DailyCopy};
pub(crate) use followed::{Followed, SourceState, SourceVersion, uid_prefix};
pub(crate) use history::{HistoryRow, LOG_ROWS, StoredRow};
pub(crate) use journal::{Change, DAYS_KEPT, ERASURE, REFRESH, Touch};
pub(crate) use mirror::{Erasure, Mirrored, MirroredList, News, Presence};
pub(crate) use open::{Access, has_content, is_foreign, is_sound_at_a_glance};
pub(crate) use outbox::PendingNotice;
pub(crate) use phone::{PhoneEvent, Published};
pub(crate) use query::Selection;
pub(crate) use repair::{Repaired, repair, restore};
pub(crate) use row::{BadRow, Loaded};
pub(crate) use salvage::{HOW_TO_REPAIR, is_damage};
pub(crate) use screen::{DesktopSession, OnScreen};
pub(crate) use shown::LastShown;

use calendars::RegionWorkdays;

use crate::system::holidays::Holidays;
use crate::system::zones::Zones;

/// An open database. Each file of this folder adds the methods for its own tables.
pub(crate) struct Store {
    db: Connection,
    zones: Rc<Zones>,
    holidays: Rc<Holidays>,
    /// The results of `workdays`, cached by region.
    known_workdays: RefCell<BTreeMap<String, RegionWorkdays>>,
    /// The number of the change in progress. While there is none, writes are not journalled.
    change: Cell<Option<i64>>,
    /// Whether that change is the refresh of a followed source. A refresh is journalled only for the reminders that the
    /// undoing of an earlier change could restore.
    is_refreshing: Cell<bool>,
}
