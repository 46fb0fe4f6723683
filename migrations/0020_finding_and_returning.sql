-- The index is made again to find "Éclair" by "eclair". The triggers on `documents` go on filling it.
DROP TABLE document_names;
CREATE VIRTUAL TABLE document_names USING fts5 (
  title, path, content = documents, content_rowid = n, columnsize = 0, tokenize = 'trigram remove_diacritics 1'
);
INSERT INTO document_names (document_names) VALUES ('rebuild');

CREATE INDEX scheduled_documents_by_change ON documents (version) WHERE scheduled_at IS NOT NULL;

-- The email of a person who was removed. Whoever is next invited with it is taken to be the same person.
ALTER TABLE users ADD COLUMN former_email TEXT;
