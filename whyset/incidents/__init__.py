"""Incidents that live on from run to run: following them, acting on them, and summing them up for a period."""
