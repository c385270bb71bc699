-- The terms on which a program waits, or last waited, for the verdict on a text.
CREATE TABLE gates (
    draft INTEGER PRIMARY KEY,
    -- The hash of the text as it came, with its secrets masked.
    fingerprint BLOB NOT NULL,
    is_open INTEGER NOT NULL,
    keeps INTEGER NOT NULL,
    sends_back INTEGER NOT NULL,
    -- It is an agent's answer, opened for notes.
    is_answer INTEGER NOT NULL,
    -- What the person typed when they sent it back.
    correction TEXT
);
CREATE INDEX gates_by_fingerprint ON gates (fingerprint);
CREATE INDEX open_gates ON gates (draft) WHERE is_open;
