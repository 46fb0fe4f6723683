-- Rendered pages, beside the stamps so that one statement both checks a page and fetches it. Any row may be lost.
-- `position` grows by the length of each body, so the rows within some distance of the last hold at most that many bytes.
-- `body` is the page gzipped and in base64, or NULL if it is in R2.
CREATE TABLE stored_pages (
  position INTEGER PRIMARY KEY,
  path TEXT NOT NULL UNIQUE,
  version TEXT NOT NULL,
  size INTEGER NOT NULL,
  body TEXT
) STRICT;
