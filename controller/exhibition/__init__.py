"""Runs `hanoi show`, in which play and set-up take turns behind one page."""
