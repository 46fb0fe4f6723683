-- Drawn pages, beside the stamps so that one statement both checks a page and fetches it. Any row may be lost.
-- `position` runs on by each body's length, so the rows within some distance of the last hold no more bytes than that.
-- `body` is the page gzipped and in base64, or NULL if it is in R2.
CREATE TABLE stored_pages (
  position INTEGER PRIMARY KEY,
  path TEXT NOT NULL UNIQUE,
  version TEXT NOT NULL,
  size INTEGER NOT NULL,
  body TEXT
) STRICT;
