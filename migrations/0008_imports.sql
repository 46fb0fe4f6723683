-- An import looks here before it copies a file.
CREATE INDEX media_by_origin ON entities (state ->> 'origin') WHERE type GLOB 'media';
