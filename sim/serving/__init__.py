"""Serves the serial port and the URLs of `hanoi sim`."""
