-- Calls that are queued or have an idempotency key, until a day after their end. Times are in milliseconds.
CREATE TABLE intentd_requests (
	id TEXT PRIMARY KEY,
	intent TEXT NOT NULL,
	caller TEXT NOT NULL,
	queued BOOLEAN NOT NULL,
	-- Null if the call has no key, or has freed it.
	key_hash TEXT,
	body_hash TEXT NOT NULL,
	-- Whoever makes the call keeps this in the future.
	held_until BIGINT NOT NULL,
	done_at BIGINT NOT NULL DEFAULT 0,
	result BLOB
);
CREATE UNIQUE INDEX intentd_requests_by_key ON intentd_requests (key_hash);
CREATE INDEX intentd_requests_by_end ON intentd_requests (done_at);

-- Apart, since SQLite writes a whole row to change a part of it.
CREATE TABLE intentd_request_bodies (id TEXT PRIMARY KEY, body BLOB NOT NULL);

-- Events that no process has yet made into deliveries to its webhooks.
CREATE TABLE intentd_events (id TEXT PRIMARY KEY, intent TEXT NOT NULL, payload TEXT NOT NULL) WITHOUT ROWID;
