-- An id starts with the call's time, so a range of ids is a range of time.
CREATE TABLE intentd_calls (
	id TEXT PRIMARY KEY,
	intent TEXT NOT NULL,
	revision TEXT NOT NULL,
	caller TEXT NOT NULL,
	model TEXT NOT NULL,
	ending TEXT NOT NULL,
	attempts BIGINT NOT NULL,
	model_calls BIGINT NOT NULL,
	from_cache BOOLEAN NOT NULL,
	input_tokens BIGINT NOT NULL,
	output_tokens BIGINT NOT NULL,
	cached_tokens BIGINT NOT NULL,
	cache_write_tokens BIGINT NOT NULL,
	reasoning_tokens BIGINT NOT NULL,
	cost_usd DOUBLE PRECISION,
	elapsed_ms BIGINT NOT NULL,
	-- JSON, or null if there are none.
	failed_checks TEXT,
	warned_checks TEXT,
	tags TEXT
) WITHOUT ROWID;
CREATE INDEX intentd_calls_by_intent ON intentd_calls (intent, id);
CREATE INDEX intentd_calls_not_passed ON intentd_calls (id) WHERE ending <> 'passed';

CREATE TABLE intentd_tags (
	name TEXT NOT NULL,
	value TEXT NOT NULL,
	id TEXT NOT NULL,
	PRIMARY KEY (name, value, id)
) WITHOUT ROWID;
CREATE INDEX intentd_tags_by_id ON intentd_tags (id);

-- entry is a line of a call log.
CREATE TABLE intentd_contents (id TEXT PRIMARY KEY, entry BLOB NOT NULL);

-- Sums over the calls of each hour and of each day, so that stats need not read the calls.
CREATE TABLE intentd_totals (
	seconds BIGINT NOT NULL,
	start BIGINT NOT NULL,
	intent TEXT NOT NULL,
	revision TEXT NOT NULL,
	caller TEXT NOT NULL,
	model TEXT NOT NULL,
	measure TEXT NOT NULL,
	detail TEXT NOT NULL,
	amount BIGINT NOT NULL,
	PRIMARY KEY (seconds, start, intent, revision, caller, model, measure, detail)
) WITHOUT ROWID;

CREATE TABLE intentd_settings (name TEXT PRIMARY KEY, value BIGINT NOT NULL) WITHOUT ROWID;
