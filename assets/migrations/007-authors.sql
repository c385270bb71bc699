-- The agent sessions that proposed a draft, and how it stood when each was last told of it.
CREATE TABLE authors (
    session TEXT NOT NULL,
    draft INTEGER NOT NULL,
    -- The program, such as pi. It is null for a job's run, which is over before anybody could answer it.
    agent TEXT,
    -- The draft's latest change in the log at that time.
    told_change INTEGER NOT NULL DEFAULT 0,
    told_status TEXT NOT NULL DEFAULT 'pending',
    told_revision INTEGER NOT NULL DEFAULT 1,
    -- The latest open send-back, or 0 for none.
    told_send_back INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (session, draft)
) WITHOUT ROWID;
CREATE INDEX authors_by_draft ON authors (draft);
INSERT INTO authors (session, draft, agent)
    SELECT session, d.id, 'pi' FROM drafts d JOIN sessions s ON s.id = session_id
    WHERE status = 'pending' AND run IS NOT NULL AND session NOT LIKE 'mcp-%' AND session NOT LIKE 'job-%';

-- A correction that the person gave to a draft's author.
CREATE TABLE send_backs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    draft INTEGER NOT NULL,
    -- Its change in the log. Undoing that takes the correction back.
    change INTEGER NOT NULL,
    -- What was typed beside the notes. It may be empty.
    text TEXT NOT NULL,
    is_answered INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX send_backs_by_draft ON send_backs (draft);
CREATE VIEW open_send_backs AS
    SELECT id, draft, text FROM send_backs JOIN changes ON seq = change WHERE NOT is_answered AND undo_state != 2;

-- The send-back that the note last went with.
ALTER TABLE notes ADD COLUMN send_back INTEGER;

CREATE INDEX declined_drafts ON drafts (kind, op, target) WHERE status = 'declined';

-- The drafts that are an agent's plans, each with the version that its author submitted last.
CREATE TABLE plans (
    draft INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    -- How often it has been submitted. Only the latest submission may take the verdict.
    submissions INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    -- The hash of that version, with its secrets masked.
    fingerprint BLOB NOT NULL,
    -- The numbers of its masks lie in this range, which no earlier version has used.
    first_mask INTEGER NOT NULL,
    next_mask INTEGER NOT NULL,
    -- The agent is asking the person too, in a dialog of its own.
    is_in_dialog INTEGER NOT NULL
);
CREATE INDEX plans_by_session ON plans (session);
