"""Carries out a procedure's requests on each kind of arm."""
