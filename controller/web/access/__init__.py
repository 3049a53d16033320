"""Decides who may make which request: the guards, the PIN and the visitors' turns."""
