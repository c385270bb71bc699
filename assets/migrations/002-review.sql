-- 0 stands for good, 1 can be undone, 2 was undone, 3 is an undo.
ALTER TABLE changes RENAME COLUMN standing TO undo_state;
UPDATE changes SET undo_state = 3
    WHERE undo_state = 2 AND action IN (SELECT id FROM actions WHERE name = 'undo');

-- The action that added the revision.
ALTER TABLE revisions ADD COLUMN action INTEGER;
UPDATE revisions SET action = coalesce(
    (SELECT min(changes.action) FROM changes JOIN actions ON actions.id = changes.action
        WHERE record = revisions.draft AND is_draft AND at = revisions.created_at AND revisions.number > 1),
    (SELECT min(changes.action) FROM changes WHERE record = revisions.draft AND is_draft));

-- The latest change that the revision's author can have known of. 0 means that this is unknown.
ALTER TABLE revisions ADD COLUMN base_change INTEGER NOT NULL DEFAULT 0;
UPDATE revisions
    SET base_change = coalesce((SELECT min(seq) FROM changes WHERE record = revisions.draft AND is_draft), 0)
    WHERE base IS NOT NULL;

-- For a hand edit, the text that it was made from.
ALTER TABLE unsent ADD COLUMN original TEXT;
UPDATE unsent SET
    original = substr(text, 1, instr(text, char(10, 28) || 'edited' || char(28, 10)) - 1),
    text = substr(text, instr(text, char(10, 28) || 'edited' || char(28, 10)) + 10)
    WHERE purpose NOT IN ('correction', 'request') AND instr(text, char(10, 28) || 'edited' || char(28, 10)) > 0;

-- For a correction, the process that has it with the model, or why the last attempt failed.
ALTER TABLE unsent ADD COLUMN sender INTEGER;
ALTER TABLE unsent ADD COLUMN failure TEXT;
