"""`hanoi calibrate` and each of its steps."""
