"""The commands that run an exhibition and look after it."""
