"""A made-up CDN to try whyset on: its telemetry, its incidents and the runbooks that diagnose them."""
