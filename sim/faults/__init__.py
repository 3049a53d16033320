"""Defines the named faults, and when they strike."""
