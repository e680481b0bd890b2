-- A review outlives its call, so that an app can learn that it expired.
CREATE TABLE intentd_reviews (
	id TEXT PRIMARY KEY,
	intent TEXT NOT NULL,
	revision TEXT NOT NULL,
	caller TEXT NOT NULL,
	status TEXT NOT NULL,
	decided_by TEXT NOT NULL DEFAULT '',
	decided_at BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX intentd_reviews_by_status ON intentd_reviews (status, intent, id);

-- What a person wrote about a call, as JSON: of the kind 'decision' or 'feedback'. It is content, and is erased with the call's.
CREATE TABLE intentd_labels (
	id TEXT NOT NULL,
	kind TEXT NOT NULL,
	intent TEXT NOT NULL,
	label BLOB NOT NULL,
	PRIMARY KEY (id, kind)
);
CREATE INDEX intentd_labels_by_intent ON intentd_labels (intent, id);
