"""Runbook files: front matter, tags, the shared catalogue and examples."""
