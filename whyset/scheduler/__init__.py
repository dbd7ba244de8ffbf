"""Runs diagnoses in the background: queued runs, schedules, alerts and notifications."""
