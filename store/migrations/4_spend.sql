-- What each caller's calls cost, by the hour in which they ended. Budgets cannot wait for intentd_totals, which is written behind.
CREATE TABLE intentd_spend (
	caller TEXT NOT NULL,
	start BIGINT NOT NULL,
	nanodollars BIGINT NOT NULL,
	PRIMARY KEY (caller, start)
) WITHOUT ROWID;
