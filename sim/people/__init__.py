"""Simulates people: the calibrator, the attendant and the visitor."""
