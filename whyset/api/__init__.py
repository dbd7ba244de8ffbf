"""The HTTP service: REST, events, metrics and MCP, behind tokens."""
