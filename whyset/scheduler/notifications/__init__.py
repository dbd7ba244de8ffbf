"""Tells people what unattended runs found: `outbox` decides and queues, `delivery` sends."""
