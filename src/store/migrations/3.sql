-- Columns ending in _at are seconds since 1970, UTC. Other times are text: 2027-01-15T17:00:00 is a wall-clock time in
-- the reminder's zone, and the same with a Z is an instant. Lists are separated by commas.
--
-- This gives each reminder's old progress to `store::upgrade` in the shape that backup 2 has. That step, in the same
-- transaction, turns it into a timing, answers and a delivery.

CREATE TEMP TABLE carried AS SELECT
    change, id, revision, uid, source, is_event, created_at, message, note, NULL AS url, NULL AS location, tags,
    urgent, warn, nag, nag_limit, NULL AS expire, via,
    due, after_done, series, zone, dst_gap, tells_short_months, extra, excluded, excluded_days, holidays, since,
    '' AS timing, NULL AS versions, 0 AS counter, NULL AS settled, NULL AS answers,
    json_object(
        'state', state,
        'open_from', open_from,
        'last', last,
        'skips', json((
            SELECT json_group_array(json_object('first', parts ->> 0, 'last', parts ->> 1)) FROM (
                SELECT '[' || replace(json_quote(value), '/', '","') || ']' AS parts
                FROM json_each('[' || replace(json_quote(skips), ',', '","') || ']') WHERE value IS NOT NULL
            )
        )),
        'slots', json((
            SELECT json_group_array(json_object(
                'key', parts ->> 0, 'due', parts ->> 1, 'fate', parts ->> 2, 'missed', CAST(parts ->> 3 AS INTEGER),
                'snoozed_until', iif(parts ->> 4 = 'snoozed', parts ->> 5, NULL),
                'held_until', iif(parts ->> 4 = 'held', parts ->> 5, NULL)
            )) FROM (
                SELECT '[' || replace(json_quote(value), '/', '","') || ']' AS parts
                FROM json_each('[' || replace(json_quote(slots), ',', '","') || ']') WHERE value IS NOT NULL
            )
        )),
        'waiting', json(iif(waiting_key IS NULL, NULL, json_object(
            'key', waiting_key, 'due', strftime('%Y-%m-%dT%H:%M:%SZ', waiting_due, 'unixepoch'), 'rang', waiting_rang,
            'told_at', strftime('%Y-%m-%dT%H:%M:%SZ', told_at, 'unixepoch'), 'nags', nags, 'snoozed_until', snoozed_until
        ))),
        'pause', json(iif(has_pause, json_object('from', paused_from, 'until', paused_until), NULL)),
        'warned_through', warned_through,
        'warning', json(iif(warning_key IS NULL, NULL, json_object(
            'key', warning_key, 'due', strftime('%Y-%m-%dT%H:%M:%SZ', warning_due, 'unixepoch'),
            'told_at', strftime('%Y-%m-%dT%H:%M:%SZ', warning_told_at, 'unixepoch'), 'snoozed_until', warning_snoozed_until
        ))),
        'heads_up_through', heads_up_through,
        'last_done', strftime('%Y-%m-%dT%H:%M:%SZ', last_done_at, 'unixepoch'),
        'changed_at', strftime('%Y-%m-%dT%H:%M:%SZ', changed_at, 'unixepoch')
    ) AS delivery,
    state, waiting_key IS NOT NULL AS is_waiting, changed_at, wake_at
FROM (SELECT NULL AS change, * FROM reminders UNION ALL SELECT * FROM former_reminders);

ALTER TABLE reminders RENAME TO old_reminders;
ALTER TABLE history RENAME TO old_history;
ALTER TABLE outbox RENAME TO old_outbox;
ALTER TABLE changes RENAME TO old_changes;
ALTER TABLE touched RENAME TO old_touched;
ALTER TABLE former_history RENAME TO old_former_history;
DROP TABLE former_reminders;

CREATE TABLE reminders (
    -- AUTOINCREMENT, because a reused id would defeat the revision guard.
    id                 INTEGER PRIMARY KEY AUTOINCREMENT,
    revision           INTEGER NOT NULL,
    uid                TEXT NOT NULL UNIQUE,
    source             TEXT,
    is_event           INTEGER NOT NULL,
    created_at         INTEGER NOT NULL,

    message            TEXT NOT NULL CHECK (message <> ''),
    note               TEXT,
    url                TEXT,
    location           TEXT,
    tags               TEXT,
    urgent             INTEGER NOT NULL,
    warn               TEXT,
    nag                TEXT,
    nag_limit          INTEGER,
    expire             TEXT,
    via                TEXT,

    due                TEXT,
    after_done         TEXT CHECK (after_done IS NULL OR due IS NOT NULL),
    -- One a line, as `schedule::Series` writes them. With neither this nor `due`, it has no date.
    series             TEXT CHECK (series IS NULL OR due IS NULL),
    zone               TEXT,
    dst_gap            TEXT NOT NULL,
    tells_short_months INTEGER NOT NULL,
    extra              TEXT,
    excluded           TEXT,
    excluded_days      TEXT,
    -- For a schedule with working days or holidays: which they are, as `WorkdaysKey` writes it.
    holidays           TEXT,
    since              INTEGER,
    -- These two, `answers` and `delivery` are JSON.
    timing             TEXT NOT NULL,
    versions           TEXT,

    -- The short ledger: a copy of the answers in `history` that can still matter.
    counter            INTEGER NOT NULL,
    settled            TEXT,
    answers            TEXT,
    delivery           TEXT NOT NULL,

    -- The rest is derived, for the indexes. `wake_at` is when a tick next has work here, under the zone rules and the
    -- holidays named in `zones`.
    state              TEXT NOT NULL CHECK (state = 'running' OR state = 'stopped' OR state = 'finished'),
    is_waiting         INTEGER NOT NULL CHECK (state = 'running' OR NOT is_waiting),
    changed_at         INTEGER NOT NULL,
    wake_at            INTEGER
) STRICT;

-- The ledgers and the log of notifications, in the order in which this machine learnt of each row. An answer has a
-- serial and is never changed or trimmed.
CREATE TABLE history (
    -- AUTOINCREMENT, because `undo` puts removed rows back under their ids.
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    reminder     INTEGER NOT NULL REFERENCES reminders ON DELETE CASCADE,
    -- The answers that nudj adds for its own books have none.
    outcome      TEXT,
    due_at       INTEGER,
    at           INTEGER NOT NULL,
    missed       INTEGER NOT NULL,
    until_at     INTEGER,
    -- What a sync overruled.
    remark       TEXT,
    message      TEXT NOT NULL,
    serial       TEXT,
    act          TEXT CHECK ((act IS NULL) = (serial IS NULL)),
    -- Derived from the retractions among the answers.
    is_retracted INTEGER NOT NULL DEFAULT false
) STRICT;

-- What is pending for each channel.
CREATE TABLE outbox (
    reminder         INTEGER NOT NULL REFERENCES reminders ON DELETE CASCADE,
    channel          TEXT NOT NULL,
    due_at           INTEGER NOT NULL,
    kind             TEXT NOT NULL,
    missed           INTEGER NOT NULL,
    remark           TEXT,
    -- Until another channel has accepted it, the reminder is still due and the row only delays the next try.
    has_fired        INTEGER NOT NULL DEFAULT false,
    attempts         INTEGER NOT NULL DEFAULT 0,
    retry_at         INTEGER,
    may_have_arrived INTEGER NOT NULL DEFAULT false,
    PRIMARY KEY (reminder, channel, due_at)
) STRICT, WITHOUT ROWID;

-- What has been on the desktop, and has not been closed there. A row that is out of date is dropped when it is next read.
CREATE TABLE screen (
    reminder      INTEGER NOT NULL REFERENCES reminders ON DELETE CASCADE,
    due_at        INTEGER NOT NULL,
    -- It is in the summary, or in the heads-up about the zone.
    is_bulletin   INTEGER NOT NULL,
    kind          TEXT NOT NULL,
    missed        INTEGER NOT NULL,
    remark        TEXT,
    shown_at      INTEGER NOT NULL,
    -- The number of the popup that has it, if one does.
    popup         INTEGER,
    -- The rest is for what the desktop has put out of sight.
    repeats       INTEGER NOT NULL,
    again_at      INTEGER,
    awaits_unlock INTEGER NOT NULL,
    PRIMARY KEY (reminder, due_at, is_bulletin)
) STRICT, WITHOUT ROWID;

CREATE INDEX screen_by_popup ON screen (popup);
CREATE INDEX screen_by_return ON screen (again_at) WHERE again_at NOTNULL;

-- One row, of what this machine was like when it was last looked at.
CREATE TABLE machine (
    zone      TEXT,
    -- The zone that it had before, until the user has been told what the change does.
    left_zone TEXT,
    -- The session bus, and the notification server on it, that `screen` is of.
    bus       TEXT NOT NULL,
    server    TEXT NOT NULL
) STRICT;
INSERT INTO machine VALUES (NULL, NULL, '', '');

ALTER TABLE mirror_list ADD listed_at INTEGER;
ALTER TABLE mirror ADD erased_one_added_at INTEGER;
ALTER TABLE mirror ADD is_marked INTEGER NOT NULL DEFAULT false;
-- Release 0.2 left this of a reminder that was erased since its last sync.
UPDATE mirror SET erased_one_added_at = 0, look_at = 0 WHERE link IS NULL AND examined NOTNULL;

-- What a sync has stopped, with the time at which it was to ring, until the user has been told.
CREATE TABLE untold_stops (reminder INTEGER PRIMARY KEY REFERENCES reminders ON DELETE CASCADE, due_at INTEGER) STRICT;

-- What this machine has put on the ntfy server, as `store::Published` describes it.
CREATE TABLE phone_messages (
    id TEXT PRIMARY KEY, content TEXT NOT NULL, covers TEXT NOT NULL, rings_at INTEGER NOT NULL, expires_at INTEGER
) STRICT, WITHOUT ROWID;

-- The last days' events on that server: they count against its quota, and a press among them is taken once.
CREATE TABLE phone_events (id TEXT PRIMARY KEY, seen_at INTEGER NOT NULL, is_taken INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- How each followed source was last read, as JSON.
CREATE TABLE sources (name TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- The items of those sources that have become reminders, as `store::Followed` describes them.
CREATE TABLE followed (
    uid TEXT PRIMARY KEY, source_uid TEXT, likeness TEXT, is_removed INTEGER NOT NULL DEFAULT false
) STRICT, WITHOUT ROWID;

-- The journal, for `undo`: each change, with what it replaced. An `undo` is a change too.
CREATE TABLE changes (
    id        INTEGER PRIMARY KEY,
    command   TEXT NOT NULL,
    at        INTEGER NOT NULL,
    -- The change that an `undo` or a `redo` reversed.
    reverses  INTEGER,
    is_undone INTEGER NOT NULL DEFAULT false
) STRICT;

CREATE TABLE touched (
    -- Deferred, because a change gets its row only once it has touched something.
    change   INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    reminder INTEGER NOT NULL,
    effect   TEXT NOT NULL CHECK (effect = 'added' OR effect = 'changed' OR effect = 'removed'),
    -- The serials of the answers that the change added.
    answers  TEXT,
    PRIMARY KEY (change, reminder)
) STRICT, WITHOUT ROWID;

-- The touched rows as they were, unless the change added them, and the history of those that it removed.
CREATE TABLE former_reminders AS SELECT 0 AS change, * FROM reminders;
CREATE TABLE former_history AS SELECT 0 AS change, * FROM history;

INSERT INTO former_reminders SELECT * FROM carried WHERE change IS NOT NULL;
DELETE FROM carried WHERE change IS NOT NULL;
ALTER TABLE carried DROP COLUMN change;
INSERT INTO reminders SELECT * FROM carried;
DROP TABLE carried;

INSERT INTO history
SELECT old_history.id, reminder, outcome, due_at, at, missed, until_at, remark, message, NULL, NULL, false
FROM old_history JOIN reminders ON reminders.id = reminder;

INSERT INTO former_history
SELECT change, old.id, reminder, outcome, due_at, at, missed, until_at, remark, message, NULL, NULL, false
FROM old_former_history AS old JOIN former_reminders AS former USING (change) WHERE former.id = reminder;

INSERT INTO outbox SELECT * FROM old_outbox;
INSERT INTO changes SELECT id, command, at, NULL, false FROM old_changes;

-- Until `store::upgrade` has given the history rows their serials, `answers` is the range of their ids.
INSERT INTO touched SELECT
    change, reminder,
    CASE WHEN command = 'rm' THEN 'removed'
        WHEN (change, reminder) IN (SELECT change, id FROM former_reminders) THEN 'changed'
        ELSE 'added' END,
    history_after || ',' || history_last
FROM old_touched JOIN old_changes ON old_changes.id = change;

DELETE FROM sqlite_sequence WHERE name IN ('reminders', 'history');
UPDATE sqlite_sequence SET name = substr(name, length('old_') + 1) WHERE name IN ('old_reminders', 'old_history');

DROP TABLE old_touched;
DROP TABLE old_changes;
DROP TABLE old_outbox;
DROP TABLE old_history;
DROP TABLE old_former_history;
DROP TABLE old_reminders;

CREATE INDEX reminders_by_wake ON reminders (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX reminders_waiting ON reminders (id) WHERE is_waiting;
CREATE INDEX reminders_by_change ON reminders (changed_at);
CREATE INDEX history_by_reminder ON history (reminder);
CREATE UNIQUE INDEX history_by_serial ON history (reminder, serial) WHERE serial NOTNULL;
CREATE INDEX former_reminders_by_id ON former_reminders (id, change);
CREATE INDEX former_history_by_change ON former_history (change, reminder);

-- The next write works out every wake_at again.
UPDATE zones SET fingerprint = '';
