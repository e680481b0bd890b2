-- Each change to where an intent stands, as JSON. Positions have no gaps, so
-- the key refuses a writer that has not read the last change.
CREATE TABLE intentd_rollouts (
	position BIGINT PRIMARY KEY,
	intent TEXT NOT NULL,
	state TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX intentd_rollouts_by_intent ON intentd_rollouts (intent, position);

-- The files of each revision that went live. The intent's own has the number 0.
CREATE TABLE intentd_revision_files (
	intent TEXT NOT NULL,
	revision TEXT NOT NULL,
	number BIGINT NOT NULL,
	path TEXT NOT NULL,
	hash TEXT NOT NULL,
	PRIMARY KEY (intent, revision, number)
) WITHOUT ROWID;

CREATE TABLE intentd_texts (hash TEXT PRIMARY KEY, content BLOB NOT NULL);
