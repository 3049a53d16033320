"""The keyboard and the screen, for commands that run while the arm moves."""
