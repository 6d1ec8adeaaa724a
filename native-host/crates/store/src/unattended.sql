-- Money is in millionths of a US dollar, and times are in milliseconds since 1970.
ALTER TABLE runs ADD COLUMN job TEXT;
ALTER TABLE runs ADD COLUMN worker TEXT;
ALTER TABLE runs ADD COLUMN schedule TEXT;
ALTER TABLE runs ADD COLUMN token TEXT;
ALTER TABLE runs ADD COLUMN cost INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN reason TEXT;
-- Another attempt at its job followed, or someone cancelled it. It says nothing of the flow.
ALTER TABLE runs ADD COLUMN is_void INTEGER NOT NULL DEFAULT 0;
DROP INDEX runs_by_time;
CREATE INDEX runs_by_time ON runs (started_ms, id, flow, status, is_void);
CREATE INDEX runs_by_status ON runs (status, started_ms, id);
CREATE INDEX runs_by_worker ON runs (worker, started_ms, id);
CREATE INDEX runs_by_schedule ON runs (schedule, started_ms, id);
CREATE INDEX runs_by_job ON runs (job);
CREATE INDEX paid_runs ON runs (started_ms) WHERE cost > 0;
CREATE INDEX healed_steps ON steps (run_id) WHERE status = 'healed';

DROP INDEX one_pending_heal;
CREATE UNIQUE INDEX one_pending_heal ON heals (file, step, slot) WHERE is_rejected = 0;

CREATE TABLE objects (
    name  TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL
) STRICT;

-- A run's files are stored while it runs, before it has a row of its own.
CREATE TABLE files (
    run       TEXT NOT NULL,
    name      TEXT NOT NULL,
    object    TEXT NOT NULL REFERENCES objects (name),
    stored_ms INTEGER NOT NULL,
    PRIMARY KEY (run, name)
) STRICT;
CREATE INDEX files_by_object ON files (object);

CREATE TABLE bundles (
    digest  TEXT PRIMARY KEY,
    content TEXT NOT NULL,
    used_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE ledger (
    id              TEXT PRIMARY KEY,
    kind            TEXT NOT NULL,
    name            TEXT NOT NULL,
    file            TEXT,
    pool            TEXT NOT NULL,
    lane            TEXT NOT NULL,
    screen          TEXT,
    request         TEXT NOT NULL,
    bundle          TEXT,
    sign_in         TEXT,
    is_safe         INTEGER NOT NULL,
    schedule        TEXT,
    fired_ms        INTEGER,
    token           TEXT,
    status          TEXT NOT NULL,
    attempt         INTEGER NOT NULL DEFAULT 1,
    created_ms      INTEGER NOT NULL,
    due_ms          INTEGER NOT NULL,
    started_ms      INTEGER,
    ended_ms        INTEGER,
    worker          TEXT,
    machine         TEXT,
    holder          TEXT,
    lease_ms        INTEGER,
    has_acted       INTEGER NOT NULL DEFAULT 0,
    -- These two count from the start of the attempt, so that a report which is sent twice counts once.
    told            INTEGER NOT NULL DEFAULT 0,
    charged         INTEGER NOT NULL DEFAULT 0,
    spent           INTEGER NOT NULL DEFAULT 0,
    question        TEXT,
    answer          TEXT,
    is_stopping     INTEGER NOT NULL DEFAULT 0,
    run             TEXT,
    failure         TEXT,
    result          TEXT,
    webhook         TEXT,
    callback_url    TEXT,
    callback_secret TEXT,
    callback_sent   INTEGER NOT NULL DEFAULT 0,
    callback_busy   INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX ledger_by_status ON ledger (status, id);
CREATE INDEX ledger_by_end ON ledger (ended_ms);
CREATE INDEX ledger_by_schedule ON ledger (schedule, fired_ms);
CREATE UNIQUE INDEX one_job_on_a_screen ON ledger (screen) WHERE status = 'running';

CREATE TABLE events (
    job    TEXT NOT NULL REFERENCES ledger (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    at_ms  INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    data   TEXT NOT NULL,
    PRIMARY KEY (job, number)
) STRICT;

CREATE TABLE machines (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    host        TEXT NOT NULL,
    version     TEXT NOT NULL,
    pools       TEXT NOT NULL,
    concurrency INTEGER NOT NULL,
    has_desktop INTEGER NOT NULL,
    schedules   INTEGER NOT NULL,
    notifies    INTEGER NOT NULL,
    started_ms  INTEGER NOT NULL,
    seen_ms     INTEGER NOT NULL,
    lease_ms    INTEGER NOT NULL,
    is_stopped  INTEGER NOT NULL
) STRICT;

CREATE TABLE schedules (
    name       TEXT PRIMARY KEY,
    cron       TEXT NOT NULL,
    timezone   TEXT NOT NULL,
    catches_up INTEGER NOT NULL,
    host       TEXT NOT NULL,
    wish       TEXT NOT NULL,
    snapshot   TEXT NOT NULL,
    revision   TEXT NOT NULL,
    -- Null while it is paused.
    next_ms    INTEGER,
    last_ms    INTEGER,
    created_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
    name       TEXT PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE,
    is_admin   INTEGER NOT NULL,
    tiers      TEXT,
    credit     INTEGER,
    spent      INTEGER NOT NULL,
    created_ms INTEGER NOT NULL
) STRICT;
