-- What a person calls the thing that a run works on, such as the name of an uploaded file.
ALTER TABLE runs ADD COLUMN label TEXT;
-- Of a failed run: its input is at fault, so a retry would fail in the same way.
ALTER TABLE runs ADD COLUMN permanent INTEGER NOT NULL DEFAULT 0;
-- Of a failed run: someone has seen it, and health no longer warns of it.
ALTER TABLE runs ADD COLUMN dismissed INTEGER NOT NULL DEFAULT 0;

-- Tells imports from restores, which have the same Workflow.
UPDATE runs SET subject = 'import' WHERE workflow = 'ImportContent' AND NOT is_loop AND params ->> 'kind' = 'content';
