-- Columns ending in _at or _due are seconds since 1970, UTC. Other times are text: 2027-01-15T17:00:00 is a
-- wall-clock time in the reminder's zone, and the same with a Z is an instant. Lists are separated by commas.

ALTER TABLE reminders RENAME TO old_reminders;
ALTER TABLE history RENAME TO old_history;

CREATE TABLE reminders (
    -- AUTOINCREMENT, because a reused id would defeat the revision guard.
    id                    INTEGER PRIMARY KEY AUTOINCREMENT,
    revision              INTEGER NOT NULL,
    uid                   TEXT NOT NULL UNIQUE,
    source                TEXT,
    is_event              INTEGER NOT NULL,
    created_at            INTEGER NOT NULL,

    message               TEXT NOT NULL CHECK (message <> ''),
    note                  TEXT,
    tags                  TEXT,
    urgent                INTEGER NOT NULL,
    warn                  TEXT,
    nag                   TEXT,
    nag_limit             INTEGER,
    via                   TEXT,

    due                   TEXT,
    after_done            TEXT CHECK (after_done IS NULL OR due IS NOT NULL),
    -- One a line, as `schedule::Series` writes them.
    series                TEXT CHECK ((series IS NULL) <> (due IS NULL)),
    zone                  TEXT,
    dst_gap               TEXT NOT NULL,
    tells_short_months    INTEGER NOT NULL,
    extra                 TEXT,
    excluded              TEXT,
    excluded_days         TEXT,
    -- For a schedule with working days or holidays: the code of its region, or '' if it has none.
    holidays              TEXT,
    since                 INTEGER,

    state                 TEXT NOT NULL CHECK (state = 'running' OR state = 'stopped' OR state = 'finished'),
    open_from             TEXT,
    last                  TEXT,
    -- Each is FIRST/LAST.
    skips                 TEXT,
    -- Each is KEY/DUE/FATE/MISSED, and then /snoozed/UNTIL or /held/UNTIL if it is put off.
    slots                 TEXT,
    waiting_key           TEXT,
    waiting_due           INTEGER,
    waiting_rang          TEXT,
    told_at               INTEGER,
    nags                  INTEGER,
    snoozed_until         TEXT,
    has_pause             INTEGER NOT NULL,
    paused_from           TEXT,
    paused_until          TEXT,
    warned_through        TEXT NOT NULL,
    warning_key           TEXT,
    warning_due           INTEGER,
    warning_told_at       INTEGER,
    warning_snoozed_until TEXT,
    heads_up_through      TEXT NOT NULL,
    last_done_at          INTEGER,
    changed_at            INTEGER NOT NULL,
    -- A cache: when tick next has work here, under the zone rules and holidays named in `zones`.
    wake_at               INTEGER,

    CHECK (state = 'running' OR waiting_key IS NULL AND NOT has_pause AND wake_at IS NULL)
) STRICT;

CREATE TABLE history (
    -- AUTOINCREMENT, because the journal names rows by ranges of ids.
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    reminder INTEGER NOT NULL REFERENCES reminders ON DELETE CASCADE,
    outcome  TEXT NOT NULL,
    due_at   INTEGER,
    at       INTEGER NOT NULL,
    missed   INTEGER NOT NULL,
    since_at INTEGER,
    until_at INTEGER,
    -- What a sync overruled.
    remark   TEXT
) STRICT;

-- What the latest notifications were about, for a bare `done`. It outlives its reminder, hence the uid.
CREATE TABLE shown (
    reminder INTEGER NOT NULL,
    uid      TEXT NOT NULL,
    kind     TEXT NOT NULL,
    due_at   INTEGER NOT NULL,
    PRIMARY KEY (reminder, uid)
) STRICT, WITHOUT ROWID;

-- What each channel is still owed.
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

-- The days of each region in use, as the stored occurrences were worked out from them.
CREATE TABLE holidays (region TEXT PRIMARY KEY, snapshot TEXT NOT NULL) STRICT;

-- One row: what tells this store's exports from another's.
CREATE TABLE store (one INTEGER PRIMARY KEY CHECK (one = 1), id TEXT NOT NULL) STRICT;
INSERT INTO store VALUES (1, lower(hex(randomblob(8))));

-- At most one row: the CalDAV list that was last synced. With no token, the server has no sync-collection.
CREATE TABLE mirror_list (one INTEGER PRIMARY KEY CHECK (one = 1), url TEXT NOT NULL, token TEXT) STRICT;

-- Its items, as `store::Mirrored` describes them.
CREATE TABLE mirror (
    name     TEXT PRIMARY KEY,
    uid      TEXT UNIQUE,
    etag     TEXT,
    is_there INTEGER NOT NULL,
    -- An item is looked at again from this time on, or when its reminder's row is not as it was when last examined.
    look_at  INTEGER,
    examined TEXT,
    is_gone  INTEGER NOT NULL,
    newer    TEXT,
    link     TEXT
) STRICT;

-- At most one row: when a nag was last shown, of any reminder.
CREATE TABLE last_nag (at INTEGER NOT NULL) STRICT;

-- The journal, for `undo`: each change by the user, and what it replaced.
CREATE TABLE changes (
    id            INTEGER PRIMARY KEY,
    command       TEXT NOT NULL,
    at            INTEGER NOT NULL,
    -- It wrote the history rows after the first of these ids, through the second.
    history_after INTEGER NOT NULL,
    history_last  INTEGER NOT NULL
) STRICT;

CREATE TABLE touched (
    -- Deferred, because a change gets its row only once it has touched something.
    change   INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    reminder INTEGER NOT NULL,
    PRIMARY KEY (change, reminder)
) STRICT, WITHOUT ROWID;

-- The touched rows as they were, unless the change added them, and the history of those that it removed.
CREATE TABLE former_reminders AS SELECT 0 AS change, * FROM reminders;
CREATE TABLE former_history AS SELECT 0 AS change, * FROM history;
CREATE INDEX former_reminders_by_id ON former_reminders (id, change);
CREATE INDEX former_history_by_change ON former_history (change, reminder);

INSERT INTO reminders SELECT
    id, revision, uid, source,
    -- Format 1 does not say whether an import was an event or a task. Importing it again does.
    false,
    created_at, message, note, tags, urgent, warn, nag, NULL, NULL,
    iif(rule IS NULL, anchor, NULL), after_done, anchor || ' ' || rule || coalesce(' at:' || times, ''), zone,
    iif(dst_gap = 'skip', 'tell', dst_gap), true, extra, excluded, excluded_days, NULL, NULL,
    CASE WHEN state = 'stopped' OR state = 'finished' AND waiting_due IS NULL THEN state ELSE 'running' END,
    next, last,
    -- Format 1 lists FIRST,LAST,FIRST,LAST.
    (WITH RECURSIVE pairs (done, rest, separator) AS (
        SELECT '', skips || ',', '/'
        UNION ALL
        SELECT done || substr(rest, 1, instr(rest, ',') - 1) || separator, substr(rest, instr(rest, ',') + 1),
            iif(separator = '/', ',', '/')
        FROM pairs WHERE rest <> ''
    ) SELECT rtrim(done, ',') FROM pairs WHERE rest = ''),
    iif(waiting_due IS NULL, next || '/' || next || '/open/0/snoozed/' || snoozed_until, NULL),
    iif(state = 'stopped', NULL, strftime('%Y-%m-%dT%H:%M:%SZ', waiting_due, 'unixepoch')),
    waiting_due,
    strftime('%Y-%m-%dT%H:%M:%SZ', iif(next IS NULL, waiting_due, max(told_at, waiting_due)), 'unixepoch'),
    told_at, 0,
    iif(waiting_due IS NULL, NULL, snoozed_until),
    state = 'paused', NULL, paused_until,
    strftime('%Y-%m-%dT%H:%M:%SZ', warned_at, 'unixepoch'),
    NULL, NULL, NULL, NULL,
    strftime('%Y-%m-%dT%H:%M:%SZ', changed_at, 'unixepoch'),
    (SELECT max(at) FROM old_history WHERE reminder = old_reminders.id AND outcome = 'done'),
    changed_at, wake_at
FROM old_reminders;

-- A warning that was the last thing to happen to a reminder is about its pending occurrence.
UPDATE reminders SET warning_key = open_from, warning_due = latest.due_at, warning_told_at = latest.at
FROM (SELECT reminder, max(id), outcome, due_at, at FROM old_history WHERE outcome <> 'nagged' GROUP BY reminder) AS latest
WHERE latest.reminder = reminders.id AND latest.outcome = 'warned' AND open_from IS NOT NULL;

INSERT INTO history SELECT id, reminder, outcome, due_at, at, missed, NULL, until_at, NULL FROM old_history
WHERE reminder IN (SELECT id FROM reminders);

INSERT OR IGNORE INTO shown
SELECT reminder, uid, iif(outcome = 'warned', 'warning', 'due'), due_at
FROM history JOIN reminders ON reminders.id = reminder
WHERE outcome IN ('fired', 'nagged', 'warned') AND due_at IS NOT NULL
    AND at = (SELECT at FROM history WHERE outcome IN ('fired', 'nagged', 'warned') ORDER BY id DESC LIMIT 1);

DELETE FROM sqlite_sequence WHERE name = 'reminders';
UPDATE sqlite_sequence SET name = 'reminders' WHERE name = 'old_reminders';

DROP TABLE old_history;
DROP TABLE old_reminders;

CREATE INDEX reminders_by_wake ON reminders (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX reminders_waiting ON reminders (waiting_key) WHERE waiting_key IS NOT NULL;
CREATE INDEX reminders_by_change ON reminders (changed_at);
CREATE INDEX history_by_reminder ON history (reminder);

-- The next write works out every wake_at again.
UPDATE zones SET fingerprint = '';
