CREATE INDEX documents_by_owner ON documents (owner, trashed, version);

-- Finds any three or more characters of the title or path of a draft. It keeps no text of its own.
CREATE VIRTUAL TABLE document_names USING fts5 (
  title, path, content = documents, content_rowid = n, columnsize = 0, tokenize = trigram
);
INSERT INTO document_names (document_names) VALUES ('rebuild');

CREATE TRIGGER documents_named AFTER INSERT ON documents
BEGIN
  INSERT INTO document_names (rowid, title, path) VALUES (NEW.n, NEW.title, NEW.path);
END;

CREATE TRIGGER documents_renamed AFTER UPDATE OF title, path ON documents
WHEN NEW.title <> OLD.title OR NEW.path <> OLD.path
BEGIN
  INSERT INTO document_names (document_names, rowid, title, path) VALUES ('delete', OLD.n, OLD.title, OLD.path);
  INSERT INTO document_names (rowid, title, path) VALUES (NEW.n, NEW.title, NEW.path);
END;

CREATE TRIGGER documents_unnamed AFTER DELETE ON documents
BEGIN
  INSERT INTO document_names (document_names, rowid, title, path) VALUES ('delete', OLD.n, OLD.title, OLD.path);
END;
