-- Corrections that the person has kept as standing rules of a project.
CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (project, text));
