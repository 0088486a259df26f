-- What was read: enough to merge an instrument again when one of its files changes.
CREATE TABLE sources (name TEXT PRIMARY KEY, file TEXT NOT NULL, digest TEXT NOT NULL, skipped BLOB NOT NULL);
CREATE TABLE editions (id INTEGER PRIMARY KEY, source TEXT NOT NULL, instrument TEXT NOT NULL, body BLOB NOT NULL);
CREATE INDEX editions_by_source ON editions (source);
CREATE INDEX editions_by_instrument ON editions (instrument);

-- What is served. Bodies are MessagePack.
CREATE TABLE instruments (id TEXT PRIMARY KEY, digest BLOB NOT NULL, body BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    instrument TEXT NOT NULL,
    article TEXT NOT NULL,
    in_force_from TEXT NOT NULL,
    in_force_to TEXT NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX versions_by_article ON versions (instrument, article, in_force_from, in_force_to);
