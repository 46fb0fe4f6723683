-- Drawn pages, beside the stamps so that one statement both checks a page and fetches it. Any row may be lost.
-- `position` runs on by each page's size, so the rows within some distance of the last hold at most that many bytes.
-- `body` is NULL if the page is in R2.
CREATE TABLE stored_pages (
  position INTEGER PRIMARY KEY,
  path TEXT NOT NULL UNIQUE,
  version TEXT NOT NULL,
  size INTEGER NOT NULL,
  body TEXT
) STRICT;
