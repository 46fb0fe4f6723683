-- A batch is aborted only by an error. A guard inserts into this view when its condition fails, and the error
-- carries the name of the guard.
CREATE VIEW failed_guards (name, detail) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER failed_guards_abort INSTEAD OF INSERT ON failed_guards
BEGIN
  SELECT RAISE(ABORT, 'guard<' || NEW.name || '>[' || coalesce(NEW.detail, '') || ']guard');
END;
