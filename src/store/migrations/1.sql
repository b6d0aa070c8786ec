-- Columns ending in _at or _due are seconds since 1970, UTC. Other times are text: 2027-01-15T17:00:00 is a
-- wall-clock time in the reminder's zone, and the same with a Z is an instant. Lists are separated by commas.

CREATE TABLE reminders (
    -- AUTOINCREMENT, because a reused id would defeat the revision guard.
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    revision      INTEGER NOT NULL DEFAULT 0,
    uid           TEXT NOT NULL UNIQUE,
    source        TEXT,
    created_at    INTEGER NOT NULL,

    message       TEXT NOT NULL CHECK (message <> ''),
    note          TEXT,
    tags          TEXT,
    urgent        INTEGER NOT NULL CHECK (urgent IN (0, 1)),
    warn          TEXT,
    nag           TEXT,

    anchor        TEXT NOT NULL,
    zone          TEXT,
    rule          TEXT,
    times         TEXT CHECK (times IS NULL OR rule IS NOT NULL),
    after_done    TEXT CHECK (after_done IS NULL OR rule IS NULL),
    dst_gap       TEXT NOT NULL CHECK (dst_gap IN ('skip', 'shift')),
    extra         TEXT,
    excluded      TEXT,
    excluded_days TEXT,
    -- A cache: the schedule in English, where a listing can be made of it and wake_at alone.
    description   TEXT,

    state         TEXT NOT NULL CHECK (state = 'active' OR state = 'paused' OR state = 'stopped' OR state = 'finished'),
    next          TEXT,
    last          TEXT,
    waiting_due   INTEGER,
    told_at       INTEGER CHECK ((told_at IS NULL) = (waiting_due IS NULL)),
    snoozed_until TEXT,
    paused_until  TEXT CHECK (paused_until IS NULL OR state = 'paused'),
    skips         TEXT,
    warned_at     INTEGER NOT NULL,
    retry_at      INTEGER,
    attempts      INTEGER CHECK ((attempts IS NULL) = (retry_at IS NULL)),
    changed_at    INTEGER NOT NULL,
    -- A cache: when tick next has work here, under the zone rules named in `zones`.
    wake_at       INTEGER,

    -- Something is pending or waiting exactly while the reminder is active or paused.
    CHECK (CASE WHEN state = 'active' OR state = 'paused'
        THEN next IS NOT NULL OR waiting_due IS NOT NULL
        ELSE next IS NULL AND snoozed_until IS NULL AND wake_at IS NULL END)
) STRICT;

CREATE INDEX reminders_by_wake ON reminders (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX reminders_by_change ON reminders (changed_at);

CREATE TABLE history (
    id       INTEGER PRIMARY KEY,
    reminder INTEGER NOT NULL REFERENCES reminders ON DELETE CASCADE,
    outcome  TEXT NOT NULL,
    due_at   INTEGER,
    at       INTEGER NOT NULL,
    missed   INTEGER NOT NULL,
    until_at INTEGER
) STRICT;

CREATE INDEX history_by_reminder ON history (reminder);

-- The rules under which wake_at was worked out. The empty name is the machine's zone.
CREATE TABLE zones (name TEXT PRIMARY KEY, fingerprint TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- Counts the writes with which tick proves that it can record what it is about to send.
CREATE TABLE probe (writes INTEGER NOT NULL) STRICT;
INSERT INTO probe VALUES (0);
