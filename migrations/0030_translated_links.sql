-- For a link to a document in the main language, a JSON object from each locale to the path of its live translation.
-- Commits set it along with `withdrawn`, whose trigger then outdates the stored pages.
ALTER TABLE menu_links ADD COLUMN translations TEXT;
