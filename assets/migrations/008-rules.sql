-- Corrections that the person has kept as standing rules of a project.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    text TEXT NOT NULL,
    -- It came in a backup, and is not sent until the person approves it.
    is_unapproved INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, text)
);
