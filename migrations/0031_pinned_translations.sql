CREATE INDEX release_documents_by_original ON release_documents (edition ->> 'translationOf')
WHERE edition ->> 'translationOf' IS NOT NULL;
