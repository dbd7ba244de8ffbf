"""Trying a runbook before it is live."""
