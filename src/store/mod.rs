//! The database: all the SQL, and the migrations.

mod calendars;
mod copies;
mod field;
mod followed;
mod history;
mod journal;
mod mirror;
mod open;
mod outbox;
mod phone;
pub mod released;
mod repair;
mod row;
mod salvage;
mod screen;
mod shown;
mod upgrade;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Params, Transaction, TransactionBehavior};

pub use copies::{Copies, DailyCopy};
pub use followed::{Followed, SourceState, Version, uid_prefix};
pub use history::{HistoryRow, LOG_ROWS, StoredRow};
pub use journal::{Change, DAYS_KEPT, ERASURE, REFRESH, Touch};
pub use mirror::{Erasure, Mirrored, MirroredList, News};
pub use open::{Access, has_content, is_foreign, is_sound_at_a_glance};
pub use outbox::Owed;
pub use phone::Published;
pub use repair::{Repaired, repair, restore};
pub use row::BadRow;
pub use salvage::{HOW_TO_REPAIR, is_damage};
pub use screen::{Desk, OnScreen};
pub use shown::LastShown;

use history::Place;

use crate::base::problem::{Problem, refuse};
use crate::holidays::Workdays;
use crate::reminder::{CLOCK_TOLERANCE, Details, Reminder, ReminderId, State};
use crate::system::holidays::Holidays;
use crate::system::zones::Zones;
use crate::zone::Instant;

pub struct Store {
    db: Connection,
    zones: Rc<Zones>,
    holidays: Rc<Holidays>,
    /// By region, what `workdays` has found.
    known_workdays: RefCell<BTreeMap<String, (Workdays, Option<Workdays>)>>,
    /// The change that writes are being journalled under.
    change: Cell<Option<i64>>,
    /// That change is a refresh, which is kept only for the reminders that an earlier one could restore.
    is_refreshing: Cell<bool>,
}

/// A reminder, or why its row cannot be used. One bad row never hides the others.
pub type Loaded = Result<Reminder, BadRow>;

/// Which reminders to read.
#[derive(Clone, Copy, Debug)]
pub enum Which {
    All,
    /// Those that are active or paused.
    Live,
    /// Those with an occurrence that fired and is not answered.
    Waiting,
    /// The live ones that have had a warning.
    Warned,
    /// The live ones that were stored with no date. A snooze may have given them one since.
    NoDate,
    /// Those that have changed, or been shown, since this time.
    ChangedSince(Instant),
    /// Those that a tick has work for.
    Awake(Instant),
    /// Those that a tick will have work for by this time, in order of id.
    WakingBy(Instant),
    /// Those changed under a clock that was ahead of this one. One that was also added under it is left alone.
    FromTheFuture(Instant),
}

impl Which {
    fn condition(self) -> (&'static str, Option<i64>) {
        match self {
            Self::All => ("true", None),
            Self::Live => ("state = 'running'", None),
            Self::Waiting => ("is_waiting", None),
            Self::Warned => ("state = 'running' AND warn NOTNULL AND delivery ->> 'warning' NOTNULL", None),
            Self::NoDate => ("state = 'running' AND due IS NULL AND series IS NULL", None),
            Self::ChangedSince(then) => ("changed_at >= ?1", Some(then.timestamp())),
            Self::Awake(now) => ("wake_at <= ?1", Some(now.timestamp())),
            Self::WakingBy(end) => ("id IN (SELECT id FROM reminders WHERE wake_at <= ?1)", Some(end.timestamp())),
            Self::FromTheFuture(now) => {
                ("changed_at > ?1 AND created_at <= ?1", Some((now + CLOCK_TOLERANCE).timestamp()))
            }
        }
    }
}

impl Store {
    /// Runs `work` as one transaction, after bringing the cached instants up to date with the zones and holidays.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        prepare_to_write(&self.db)?;
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        self.follow_calendars()?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Runs `work` on one unchanging view of the store, and keeps nothing that it writes.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = self.db.unchecked_transaction()?;
        work()
    }

    /// Like `read`, for work that has to see its own writes while other processes write too.
    pub fn try_out<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        work()
    }

    /// Within a transaction, keeps nothing of `work` if it fails.
    pub fn attempt(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.db.execute_batch("SAVEPOINT attempt")?;
        let result = work();
        let ended = self.db.execute_batch(if result.is_ok() {
            "RELEASE attempt"
        } else {
            "ROLLBACK TO attempt; RELEASE attempt"
        });
        result.and(ended.map_err(Into::into))
    }

    /// Proves that `work` could be committed, by writing it out to the file and undoing it in a real commit.
    pub fn rehearse(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.write(|| {
            self.db.execute_batch("UPDATE probe SET writes = writes + 1; SAVEPOINT rehearsal")?;
            work()?;
            self.db.cache_flush()?;
            Ok(self.db.execute_batch("ROLLBACK TO rehearsal")?)
        })
    }

    fn select(&self, condition: &str, values: impl Params, visit: impl FnMut(Loaded)) -> Result<()> {
        self.select_if(condition, values, &|_| true, visit)
    }

    /// A row whose details are not wanted is passed over before its schedule is read, which costs far more.
    fn select_if(
        &self,
        condition: &str,
        values: impl Params,
        is_wanted: &dyn Fn(&Details) -> bool,
        mut visit: impl FnMut(Loaded),
    ) -> Result<()> {
        let mut statement =
            self.db.prepare_cached(&format!("SELECT {} FROM reminders WHERE {condition}", *row::COLUMNS))?;
        let mut rows = statement.query(values)?;
        while let Some(row) = rows.next()? {
            if let Some(loaded) = row::read_if(row, self, is_wanted) {
                visit(loaded);
            }
        }
        Ok(())
    }

    fn select_one(&self, condition: &str, values: impl Params) -> Result<Option<Loaded>> {
        let mut found = None;
        self.select(condition, values, |loaded| found = Some(loaded))?;
        Ok(found)
    }

    /// Visits reminders as they stand at `now`. `All` and `Live` come in order of id.
    pub fn each(&self, which: Which, now: Instant, visit: impl FnMut(Loaded)) -> Result<()> {
        self.each_if(which, now, &|_| true, visit)
    }

    fn each_if(
        &self,
        which: Which,
        now: Instant,
        is_wanted: &dyn Fn(&Details) -> bool,
        mut visit: impl FnMut(Loaded),
    ) -> Result<()> {
        let (condition, value) = which.condition();
        self.select_if(condition, rusqlite::params_from_iter(value), is_wanted, |mut loaded| {
            if let Ok(reminder) = &mut loaded {
                reminder.catch_up(now);
                // It has closed by itself since it was stored.
                if matches!(which, Which::Live) && reminder.state(now) == State::Finished {
                    return;
                }
            }
            visit(loaded);
        })
    }

    /// Visits the reminders that can be read, and returns what is wrong with the others.
    pub fn each_readable(&self, which: Which, now: Instant, visit: impl FnMut(Reminder)) -> Result<Vec<Problem>> {
        self.each_readable_if(which, now, &|_| true, visit)
    }

    /// The same for those whose details pass a test.
    pub fn each_readable_if(
        &self,
        which: Which,
        now: Instant,
        is_wanted: &dyn Fn(&Details) -> bool,
        mut visit: impl FnMut(Reminder),
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        self.each_if(which, now, is_wanted, |loaded| match loaded {
            Ok(reminder) => visit(reminder),
            Err(bad) => problems.push(bad.into_problem()),
        })?;
        Ok(problems)
    }

    /// The index tells which those are, unless a zone or the holidays have changed since the last write.
    pub fn all_that_may_ring_by(&self, end: Instant) -> Result<Which> {
        Ok(if self.changed_calendars()?.is_empty() { Which::WakingBy(end) } else { Which::Live })
    }

    /// Visits the readable reminders that a tick will have work for, each with that time, until `visit` says no.
    pub fn in_order_of_waking(&self, now: Instant, mut visit: impl FnMut(Instant, Reminder) -> bool) -> Result<()> {
        let sql = format!("SELECT {} FROM reminders WHERE wake_at IS NOT NULL ORDER BY wake_at", *row::COLUMNS);
        let mut statement = self.db.prepare(&sql)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if let Ok(reminder) = row::read(row, self)
                && !visit(field::instant(row.get("wake_at")?)?, caught_up(reminder, now))
            {
                break;
            }
        }
        Ok(())
    }

    pub fn all(&self, which: Which, now: Instant) -> Result<Vec<Loaded>> {
        let mut all = Vec::new();
        self.each(which, now, |loaded| all.push(loaded))?;
        Ok(all)
    }

    pub fn any(&self, which: Which) -> Result<bool> {
        let (condition, value) = which.condition();
        Ok(self
            .db
            .prepare(&format!("SELECT 1 FROM reminders WHERE {condition}"))?
            .exists(rusqlite::params_from_iter(value))?)
    }

    /// A reminder just as it is stored.
    pub fn load(&self, id: ReminderId) -> Result<Option<Loaded>> {
        self.select_one("id = ?1", [id.0])
    }

    pub fn find(&self, id: ReminderId, now: Instant) -> Result<Option<Reminder>> {
        Ok(self.load(id)?.transpose().map_err(BadRow::into_problem)?.map(|found| caught_up(found, now)))
    }

    /// A reminder that the user named.
    pub fn get(&self, id: ReminderId, now: Instant) -> Result<Reminder> {
        Ok(self.find(id, now)?.ok_or_else(|| unknown(id))?)
    }

    /// The reminders whose uid is this one, or this one followed by `separator` and more.
    pub fn family(&self, uid: &str, separator: &str, now: Instant) -> Result<Vec<Reminder>> {
        let (from, to) = (format!("{uid}{separator}"), format!("{uid}{separator}{}", char::MAX));
        let mut family = Vec::new();
        self.select("uid = ?1 OR (uid >= ?2 AND uid < ?3)", [uid, &from, &to], |loaded| family.push(loaded))?;
        family.into_iter().map(|loaded| Ok(caught_up(loaded.map_err(BadRow::into_problem)?, now))).collect()
    }

    pub fn by_uid(&self, uid: &str, now: Instant) -> Result<Option<Reminder>> {
        Ok(self
            .select_one("uid = ?1", [uid])?
            .transpose()
            .map_err(BadRow::into_problem)?
            .map(|found| caught_up(found, now)))
    }

    /// What tells this store's exports from another's.
    pub fn id(&self) -> Result<String> {
        Ok(self.db.query_row("SELECT id FROM store", [], |row| row.get(0))?)
    }

    pub fn has_uid(&self, uid: &str) -> Result<bool> {
        Ok(self.db.prepare_cached("SELECT 1 FROM reminders WHERE uid = ?1")?.exists([uid])?)
    }

    /// A number that changes whenever another process commits.
    pub fn version(&self) -> Result<i64> {
        Ok(self.db.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    /// Whether the disk has room for the file several times over.
    pub fn has_ample_room(&self) -> bool {
        let room = |path: &str| {
            let disk = rustix::fs::statvfs(path).ok()?;
            Some(disk.f_bavail.saturating_mul(disk.f_frsize) / 4 > std::fs::metadata(path).ok()?.len())
        };
        self.db.path().and_then(room) == Some(true)
    }

    /// Whether it is stored just as it was read.
    pub fn is_unchanged(&self, reminder: &Reminder) -> Result<bool> {
        let mut statement = self.db.prepare_cached("SELECT 1 FROM reminders WHERE id = ?1 AND revision = ?2")?;
        Ok(statement.exists([reminder.id.0, reminder.revision])?)
    }

    /// How many reminders a tick has work for.
    pub fn count_awake(&self, now: Instant) -> Result<u32> {
        Ok(self
            .db
            .query_row("SELECT count(*) FROM reminders WHERE wake_at <= ?1", [now.timestamp()], |row| row.get(0))?)
    }

    /// The first time after `now` at which a tick has work.
    pub fn next_wake(&self, now: Instant) -> Result<Option<Instant>> {
        let sql = "SELECT wake_at FROM reminders WHERE wake_at > ?1 ORDER BY wake_at LIMIT 1";
        let seconds = self.db.query_row(sql, [now.timestamp()], |row| row.get(0)).optional()?;
        Ok(seconds.and_then(Instant::from_timestamp_secs))
    }

    /// Stores a new reminder and gives it an id, unless it has one.
    pub fn insert(&self, reminder: &mut Reminder) -> Result<()> {
        row::insert(&self.db, reminder)?;
        reminder.id = ReminderId(self.db.last_insert_rowid());
        self.touch(reminder.id, "added")?;
        self.save_answers(Place::History, reminder)?;
        self.note_calendars(reminder)
    }

    /// Stores a reminder that was read in this transaction, with the answers that it has gained.
    pub fn update(&self, reminder: &Reminder) -> Result<()> {
        self.journal_update(reminder)?;
        row::update(&self.db, reminder)?;
        self.save_answers(Place::History, reminder)?;
        self.note_calendars(reminder)
    }

    /// Stores what a tick has changed, unless the reminder was changed or removed since it was read.
    pub fn advance(&self, reminder: &Reminder) -> Result<bool> {
        row::advance(&self.db, reminder)
    }

    /// Deletes a reminder, even one that cannot be read, and its history.
    pub fn remove(&self, id: ReminderId) -> Result<Loaded> {
        let loaded = self.load(id)?.ok_or_else(|| unknown(id))?;
        self.journal_removal(id)?;
        if let Ok(reminder) = &loaded {
            self.note_removal_of_followed(reminder)?;
        }
        self.db.execute("DELETE FROM reminders WHERE id = ?1", [id.0])?;
        Ok(loaded)
    }

    /// The ids of the reminders whose messages pass a test.
    pub fn ids_by_message(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<ReminderId>> {
        let mut statement = self.db.prepare_cached("SELECT id, message FROM reminders")?;
        let mut rows = statement.query([])?;
        let mut ids = Vec::new();
        while let Some(row) = rows.next()? {
            if is_wanted(row.get_ref(1)?.as_str().unwrap_or_default()) {
                ids.push(ReminderId(row.get(0)?));
            }
        }
        Ok(ids)
    }

    /// The highest id ever given.
    pub fn last_id(&self) -> Result<ReminderId> {
        let sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'reminders'";
        Ok(ReminderId(self.db.query_row(sql, [], |row| row.get(0))?))
    }

    /// Makes sure that no id up to this one is given again.
    pub fn reserve_ids(&self, last: ReminderId) -> Result<()> {
        let last = last.max(self.last_id()?);
        self.db.execute("DELETE FROM sqlite_sequence WHERE name = 'reminders'", [])?;
        self.db.execute("INSERT INTO sqlite_sequence VALUES ('reminders', ?1)", [last.0])?;
        Ok(())
    }

    /// What SQLite finds wrong with the file.
    pub fn damage(&self) -> Result<Vec<String>> {
        let mut statement = self.db.prepare("PRAGMA integrity_check(5)")?;
        let lines = statement.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
        Ok(lines.into_iter().filter(|line| line != "ok").collect())
    }
}

/// Set only before a write, since an idle tick has no use for them.
///
/// The default rollback journal stays: WAL writes files on each idle open, and fails reads on a full disk. With it,
/// only EXTRA syncs the journal's removal, without which a power cut can undo a commit.
fn prepare_to_write(db: &Connection) -> Result<()> {
    let settings = [
        "synchronous = EXTRA",
        "secure_delete = ON",
        "foreign_keys = ON",
        "temp_store = MEMORY",
        "cache_size = -65536",
    ];
    settings.iter().try_for_each(|setting| Ok(db.execute_batch(&format!("PRAGMA {setting}"))?))
}

fn caught_up(mut reminder: Reminder, now: Instant) -> Reminder {
    reminder.catch_up(now);
    reminder
}

fn unknown(id: ReminderId) -> Problem {
    refuse(format!("there is no reminder #{id}")).hint("`nudj list --all` shows the ids")
}
