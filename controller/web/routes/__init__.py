"""Answers the requests of the exhibit's page, with one file for each of its users or features."""
