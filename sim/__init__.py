"""Simulates the arm, the board and the camera behind a serial port, and records what really happens."""
