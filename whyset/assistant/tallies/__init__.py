"""Rankings, totals and averages of one column. Where code can ground every word, it writes the SQL itself."""
