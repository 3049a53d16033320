"""The commands that plan, play, watch or stop a game."""
