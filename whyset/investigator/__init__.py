"""Looks for what no rule covers: statistics search the signals, and a model tests what they find."""
