"""Makes the captioned film of a game, for `hanoi run --record`."""
