"""Writes a journal out as a report, a spreadsheet or a support bundle."""
