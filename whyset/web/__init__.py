"""The web console: its pages, its static files and signing in to it."""
