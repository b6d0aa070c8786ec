//! Reads reminders: by id, by uid, or all that meet a condition.

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, params_from_iter};

use super::row::{self, BadRow, Loaded};
use super::{Store, field};
use crate::base::problem::{Problem, refuse};
use crate::reminder::{CLOCK_TOLERANCE, Details, Reminder, ReminderId, State};
use crate::zone::Instant;

/// Which reminders to read.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Selection {
    All,
    /// Those that are active or paused.
    Live,
    /// Those with an occurrence that was shown and is not answered.
    Waiting,
    /// The live ones that have had a warning.
    Warned,
    /// The live ones that were stored with no date. A snooze may have given them one since.
    NoDate,
    /// Those that have changed, or been shown, since this time.
    ChangedSince(Instant),
    /// Those that a tick at this time has work for.
    Awake(Instant),
    /// Those that a tick will have work for by this time, in order of id.
    WakingBy(Instant),
    /// Those that were last changed under a clock that was ahead of this time. One that was also added under that clock
    /// is not included.
    FromTheFuture(Instant),
}

impl Selection {
    /// Returns the SQL condition, and the value of its parameter if it has one.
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
    pub(super) fn select(&self, condition: &str, values: impl Params, visit: impl FnMut(Loaded)) -> Result<()> {
        self.select_if(condition, values, &|_| true, visit)
    }

    /// Visits the rows that meet an SQL condition. A row whose details are not wanted is passed over before its
    /// schedule is read, which costs far more.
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
    pub(crate) fn each(&self, which: Selection, now: Instant, visit: impl FnMut(Loaded)) -> Result<()> {
        self.each_if(which, now, &|_| true, visit)
    }

    fn each_if(
        &self,
        which: Selection,
        now: Instant,
        is_wanted: &dyn Fn(&Details) -> bool,
        mut visit: impl FnMut(Loaded),
    ) -> Result<()> {
        let (condition, value) = which.condition();
        self.select_if(condition, params_from_iter(value), is_wanted, |mut loaded| {
            if let Ok(reminder) = &mut loaded {
                reminder.catch_up(now);
                // The row says "running", but the reminder has finished by itself since it was stored.
                if matches!(which, Selection::Live) && reminder.state(now) == State::Finished {
                    return;
                }
            }
            visit(loaded);
        })
    }

    /// Visits the reminders that can be read, and returns what is wrong with the others.
    pub(crate) fn each_readable(
        &self,
        which: Selection,
        now: Instant,
        visit: impl FnMut(Reminder),
    ) -> Result<Vec<Problem>> {
        self.each_readable_if(which, now, &|_| true, visit)
    }

    /// Does what `each_readable` does, for only those reminders whose details pass a test.
    pub(crate) fn each_readable_if(
        &self,
        which: Selection,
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

    /// Selects at least the reminders that ring by `end`. The index on `wake_at` narrows them down, unless it is out of
    /// date because a zone or the holidays have changed since the last write.
    pub(crate) fn all_that_may_ring_by(&self, end: Instant) -> Result<Selection> {
        Ok(if self.changed_calendars()?.is_empty() { Selection::WakingBy(end) } else { Selection::Live })
    }

    /// Visits the readable reminders that a tick will have work for, soonest first and each with that time, until
    /// `visit` returns false.
    pub(crate) fn in_order_of_waking(
        &self,
        now: Instant,
        mut visit: impl FnMut(Instant, Reminder) -> bool,
    ) -> Result<()> {
        let sql = format!("SELECT {} FROM reminders WHERE wake_at IS NOT NULL ORDER BY wake_at", *row::COLUMNS);
        let mut statement = self.db.prepare(&sql)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let Ok(mut reminder) = row::read(row, self) else { continue };
            let wakes_at = field::instant(row.get("wake_at")?)?;
            reminder.catch_up(now);
            if !visit(wakes_at, reminder) {
                break;
            }
        }
        Ok(())
    }

    pub(crate) fn all(&self, which: Selection, now: Instant) -> Result<Vec<Loaded>> {
        let mut all = Vec::new();
        self.each(which, now, |loaded| all.push(loaded))?;
        Ok(all)
    }

    pub(crate) fn any(&self, which: Selection) -> Result<bool> {
        let (condition, value) = which.condition();
        let mut statement = self.db.prepare(&format!("SELECT 1 FROM reminders WHERE {condition}"))?;
        Ok(statement.exists(params_from_iter(value))?)
    }

    /// Returns a reminder just as it is stored, without bringing it up to the present.
    pub(crate) fn load(&self, id: ReminderId) -> Result<Option<Loaded>> {
        self.select_one("id = ?1", [id.0])
    }

    /// Returns a reminder as it stands at `now`. A row that cannot be read is an error.
    pub(crate) fn find(&self, id: ReminderId, now: Instant) -> Result<Option<Reminder>> {
        let Some(loaded) = self.load(id)? else { return Ok(None) };
        Ok(Some(caught_up(loaded, now)?))
    }

    /// Does what `find` does for an id that the user gave, so an unknown id is refused.
    pub(crate) fn get(&self, id: ReminderId, now: Instant) -> Result<Reminder> {
        Ok(self.find(id, now)?.ok_or_else(|| no_such_reminder(id))?)
    }

    /// Returns the reminders whose uid is this one, or this one followed by `separator` and more.
    pub(crate) fn family(&self, uid: &str, separator: &str, now: Instant) -> Result<Vec<Reminder>> {
        let from = format!("{uid}{separator}");
        let to = format!("{from}{}", char::MAX);
        let mut rows = Vec::new();
        self.select("uid = ?1 OR (uid >= ?2 AND uid < ?3)", [uid, &from, &to], |loaded| rows.push(loaded))?;
        rows.into_iter().map(|loaded| Ok(caught_up(loaded, now)?)).collect()
    }

    pub(crate) fn by_uid(&self, uid: &str, now: Instant) -> Result<Option<Reminder>> {
        let Some(loaded) = self.select_one("uid = ?1", [uid])? else { return Ok(None) };
        Ok(Some(caught_up(loaded, now)?))
    }

    pub(crate) fn has_uid(&self, uid: &str) -> Result<bool> {
        Ok(self.db.prepare_cached("SELECT 1 FROM reminders WHERE uid = ?1")?.exists([uid])?)
    }

    /// Returns the uid of each reminder, and of each removed one that `undo` can bring back.
    pub(crate) fn all_uids(&self) -> Result<Vec<String>> {
        let mut statement = self.db.prepare("SELECT uid FROM reminders UNION SELECT uid FROM former_reminders")?;
        Ok(statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Whether nothing has written the reminder's row since the reminder was read.
    pub(crate) fn is_unchanged(&self, reminder: &Reminder) -> Result<bool> {
        let mut statement = self.db.prepare_cached("SELECT 1 FROM reminders WHERE id = ?1 AND revision = ?2")?;
        Ok(statement.exists([reminder.id.0, reminder.revision])?)
    }

    /// How many reminders a tick has work for.
    pub(crate) fn count_awake(&self, now: Instant) -> Result<u32> {
        Ok(self
            .db
            .query_row("SELECT count(*) FROM reminders WHERE wake_at <= ?1", [now.timestamp()], |row| row.get(0))?)
    }

    /// The first time after `now` at which a tick has work.
    pub(crate) fn next_wake(&self, now: Instant) -> Result<Option<Instant>> {
        let sql = "SELECT wake_at FROM reminders WHERE wake_at > ?1 ORDER BY wake_at LIMIT 1";
        let seconds = self.db.query_row(sql, [now.timestamp()], |row| row.get(0)).optional()?;
        Ok(seconds.and_then(Instant::from_timestamp_secs))
    }

    /// The ids of the reminders whose messages pass a test.
    pub(crate) fn ids_by_message(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<ReminderId>> {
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
}

/// Brings a reminder that was just read up to `now`, or gives the reason why it could not be read.
pub(super) fn caught_up(loaded: Loaded, now: Instant) -> Result<Reminder, Problem> {
    let mut reminder = loaded.map_err(BadRow::into_problem)?;
    reminder.catch_up(now);
    Ok(reminder)
}

pub(super) fn no_such_reminder(id: ReminderId) -> Problem {
    refuse(format!("there is no reminder #{id}")).hint("`nudj list --all` shows the ids")
}
