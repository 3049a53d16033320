"""Reads what is on each peg from a camera's pictures, and watches them for hands."""
