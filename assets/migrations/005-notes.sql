-- A comment that the person pinned to part of a draft.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    draft INTEGER NOT NULL,
    -- The revision that it was pinned to, and the bytes that it covers in that revision's document.
    revision INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    quote TEXT NOT NULL,
    comment TEXT NOT NULL,
    -- The revision that answered it, once it has been sent.
    answered_by INTEGER,
    -- A note that was removed, edited or sent again. It is kept because it may tell what was asked for.
    is_closed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX notes_by_draft ON notes (draft);

-- The revisions whose changes the person has all been shown.
CREATE TABLE seen_revisions (draft INTEGER NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (draft, number)) WITHOUT ROWID;

-- Why a draft was last declined, if the person said.
CREATE TABLE reasons (draft INTEGER PRIMARY KEY, reason TEXT NOT NULL);
