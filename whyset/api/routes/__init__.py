"""The routes, a module a subject. Each exposes `router`."""
