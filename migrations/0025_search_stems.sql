-- Entries now hold stems and the names of terms. The keeper replaces the old ones while search goes on.
INSERT OR IGNORE INTO search_queue SELECT n, (SELECT max(no) FROM commits) FROM live_documents;
