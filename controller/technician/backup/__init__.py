"""Writes a station's files to a backup, checks one, and restores it."""
