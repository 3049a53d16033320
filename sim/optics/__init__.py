"""Simulates the camera: a scene goes in, and a picture comes out."""
