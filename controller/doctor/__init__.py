"""Checks that a station is ready to play."""
