"""Checked root causes for network and CDN alerts."""
