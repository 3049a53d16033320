"""The routes that the exhibit's page calls, with one file for each of its users or features."""
