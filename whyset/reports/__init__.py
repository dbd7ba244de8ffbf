"""A result as people and spreadsheets read it."""
