"""Playing the game. docs/reference/interface.md lists the few names that are public."""
