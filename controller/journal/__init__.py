"""Records what happens in an SQLite file, and makes reports from it."""
