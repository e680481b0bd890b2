"""Counts the tokens and seconds that a checked answer takes, in intentd and in three Python libraries."""
