"""The commands that need neither an arm nor a camera."""
