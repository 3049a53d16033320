"""The commands that prepare a new station: its rig file, printed parts and firmware."""
