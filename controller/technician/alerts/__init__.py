"""Decides when staff are to be told of trouble, and sends them the alerts."""
