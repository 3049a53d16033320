"""Draws the picture for an audience: the same scene and aim as the camera's, lit to be looked at."""
