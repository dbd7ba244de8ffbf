"""Turns the prose among a runbook's rules into notation, with a model."""
