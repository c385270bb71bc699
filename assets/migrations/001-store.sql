-- Times are Unix milliseconds.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO settings VALUES ('store', lower(hex(randomblob(8))));

-- The one series that drafts and items draw from. `uid` is set for a record that came from another store.
CREATE TABLE ids (id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT);
CREATE UNIQUE INDEX ids_by_uid ON ids (uid) WHERE uid IS NOT NULL;

-- Bodies, each stored once and compressed with zstd.
CREATE TABLE texts (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, size INTEGER NOT NULL, data BLOB NOT NULL);

CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    fields TEXT NOT NULL,
    text INTEGER,
    parent INTEGER,
    identity INTEGER,
    -- Still exactly what a tool returned, so a newer capture of `url` may replace it.
    captured INTEGER NOT NULL,
    url TEXT,
    revision INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    session TEXT,
    session_name TEXT,
    model TEXT
);
CREATE INDEX items_by_kind ON items (kind);
CREATE INDEX items_by_parent ON items (parent) WHERE parent IS NOT NULL;
CREATE INDEX items_by_identity ON items (identity) WHERE identity IS NOT NULL;
CREATE INDEX captures_by_url ON items (url) WHERE captured;

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    prompt TEXT NOT NULL,
    -- Later proposals with the same key join this session while it has pending drafts.
    run TEXT,
    -- Proposed under PI_DELTA_RECORD=0, so nothing about it is ever recorded.
    unrecorded INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    session TEXT,
    session_name TEXT,
    model TEXT
);
CREATE INDEX sessions_by_run ON sessions (run) WHERE run IS NOT NULL;
CREATE INDEX sessions_by_agent ON sessions (session) WHERE session IS NOT NULL;

CREATE TABLE drafts (
    id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    op TEXT NOT NULL,
    target INTEGER,
    created_at INTEGER NOT NULL,
    status TEXT NOT NULL,
    skipped INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    -- The item that accepting it made or changed.
    item INTEGER
);
CREATE INDEX drafts_by_session ON drafts (session_id);
CREATE INDEX pending_drafts ON drafts (session_id) WHERE status = 'pending';

-- A number is never given to other content, so a verdict on it means what the person saw.
CREATE TABLE revisions (
    draft INTEGER NOT NULL,
    number INTEGER NOT NULL,
    previous INTEGER,
    author TEXT NOT NULL,
    correction TEXT,
    model TEXT,
    created_at INTEGER NOT NULL,
    -- A digest of this content, and of the target as it was when this was written.
    digest INTEGER NOT NULL,
    base INTEGER,
    title TEXT NOT NULL,
    tags TEXT NOT NULL,
    type TEXT NOT NULL,
    text INTEGER,
    fields TEXT NOT NULL,
    PRIMARY KEY (draft, number)
);
CREATE INDEX revisions_by_digest ON revisions (digest);

-- What a person has typed and not yet sent.
CREATE TABLE unsent (purpose TEXT NOT NULL, id INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (purpose, id));

CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    actor TEXT NOT NULL,
    name TEXT NOT NULL,
    project TEXT NOT NULL,
    at INTEGER NOT NULL
);

-- One row for each write to `items` or `drafts`. The state after it is the next row's `before`, or the table's.
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    action INTEGER NOT NULL,
    -- The draft or item that the person acted on.
    subject INTEGER NOT NULL,
    record INTEGER NOT NULL,
    is_draft INTEGER NOT NULL,
    -- 0 stands for good, 1 can be undone, 2 was undone or is an undo.
    standing INTEGER NOT NULL,
    before TEXT
);
CREATE INDEX changes_by_record ON changes (record);
CREATE INDEX undoable_changes ON changes (action) WHERE standing = 1;

-- Digests of what was imported or captured. They outlive the item, so an import never brings it back.
CREATE TABLE arrivals (key BLOB PRIMARY KEY, id INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job INTEGER NOT NULL,
    -- The scheduled time that this run answers; null for a run by hand.
    due_at INTEGER,
    started_at INTEGER NOT NULL,
    finished_at INTEGER,
    error TEXT,
    draft INTEGER,
    UNIQUE (job, due_at)
);

-- A pi session's or review session's Delta thread.
CREATE TABLE threads (
    key TEXT PRIMARY KEY,
    external_id TEXT NOT NULL,
    -- Null follows the default, 0 is off, and anything else is the millisecond since which it is on.
    recording INTEGER,
    session_file TEXT,
    title TEXT,
    next_sequence INTEGER NOT NULL DEFAULT 1,
    touched_at INTEGER NOT NULL,
    thread_id TEXT,
    url TEXT,
    error TEXT,
    paused INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    retry_at INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE outbox (thread TEXT NOT NULL, sequence INTEGER NOT NULL, record TEXT NOT NULL, PRIMARY KEY (thread, sequence));
