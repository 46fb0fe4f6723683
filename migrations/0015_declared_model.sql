-- The projection of collections queues their documents for search, and a plugin is subscribed by its own manifest.
DROP TRIGGER collections_lost_field;
DROP TRIGGER packages_inserted;
DROP TRIGGER packages_updated;
DROP TRIGGER packages_deleted;
DROP VIEW package_changes;
DROP TABLE subscriptions;

-- `closed` names a state, where it held the sentence that visitors were shown.
UPDATE site_state SET closed = iif(instr(closed, 'restored'), 'restoring', iif(instr(closed, 'about to'), 'about-to-rewind', 'partly-rewound'))
WHERE closed IS NOT NULL;
