"""Keeps what a museum's technician sets up: the exhibit's look, languages, alerts and backups."""
