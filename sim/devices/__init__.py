"""Emulates the devices, each of which answers with the bytes that a real one would."""
