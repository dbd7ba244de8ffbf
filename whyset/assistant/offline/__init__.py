"""The reader that needs no model, for plain questions and tallies."""
