-- Records up to this id were made before each had a uid of its own, and when equal content was always merged.
INSERT INTO settings SELECT 'last_early_id', coalesce(max(id), 0) FROM ids;

-- A digest of what must be equal beside the identity for a merge. It is null for a capture and for an early item.
ALTER TABLE items ADD COLUMN merge_key INTEGER;
DROP INDEX items_by_identity;
CREATE INDEX items_by_identity ON items (identity, merge_key) WHERE identity IS NOT NULL;

-- For a merge, the row that the newcomer would have had by itself. `compact` leaves an empty string.
ALTER TABLE changes ADD COLUMN merged TEXT;

-- Undoing it was refused, so a plain undo goes on to earlier actions.
ALTER TABLE actions ADD COLUMN is_blocked INTEGER NOT NULL DEFAULT 0;

-- The highest revision that `compact` has erased, whose number must not be given out again.
ALTER TABLE drafts ADD COLUMN last_erased INTEGER NOT NULL DEFAULT 0;
-- An import made it, for a difference that it found.
ALTER TABLE drafts ADD COLUMN is_difference INTEGER NOT NULL DEFAULT 0;
CREATE INDEX drafts_by_target ON drafts (target) WHERE target IS NOT NULL;

ALTER TABLE arrivals RENAME TO imported;

-- A note with the text of a capture was merged into it, and left nothing but a fingerprint. So a capture with more
-- fingerprints than its own captures account for may be the person's, and must be safe from `prune`.
UPDATE items SET captured = 0, url = NULL WHERE captured AND id IN (
    SELECT id FROM imported GROUP BY id HAVING count(*) > 1 + (
        SELECT count(*) FROM changes JOIN actions ON actions.id = action
        WHERE record = imported.id AND name = 'capture' AND before IS NOT NULL));

-- How often a field of an item has given up a value, beyond what the change log still tells. `value` is a hash.
CREATE TABLE replaced_values (
    item INTEGER NOT NULL,
    value INTEGER NOT NULL,
    times INTEGER NOT NULL,
    PRIMARY KEY (item, value)
) WITHOUT ROWID;

-- The Markdown files that items follow. A row outlives its item, so that an import never brings that back.
CREATE TABLE files (
    -- A digest of the path, which stays when `compact` erases the path of a deleted item.
    key INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    item INTEGER NOT NULL,
    -- The hashes of what the file held when it was last imported, as JSON, and one digest of them all.
    hashes TEXT NOT NULL,
    digest INTEGER NOT NULL,
    -- A digest of what a move or a new name would not change. It is null for a file that `export` wrote.
    move_key INTEGER,
    -- An import found no file there. The key is then random, so that a new file of that name is a new note.
    is_gone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX files_by_item ON files (item, is_gone, move_key IS NULL);
CREATE INDEX files_by_content ON files (move_key, digest);
