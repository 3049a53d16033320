"""Models what happens when jaws, disks, pegs and board meet."""
