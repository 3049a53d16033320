"""Models the links, slides and frames of the simulated machines."""
