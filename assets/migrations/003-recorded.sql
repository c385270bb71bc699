-- How often each of a pi session's events and tool call ids has been recorded. The key is a hash.
CREATE TABLE recorded (key BLOB PRIMARY KEY, times INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO recorded SELECT key, max(1, -id) FROM arrivals WHERE id <= 0;
DELETE FROM arrivals WHERE id <= 0;
