-- So that the calls in which a rare check fired are found without reading all the others.
CREATE INDEX intentd_calls_with_findings ON intentd_calls (id, intent, failed_checks, warned_checks)
	WHERE coalesce(failed_checks, warned_checks) IS NOT NULL;
