"""Measures prompts and models on cases whose right answer is known, with no model as the judge."""
