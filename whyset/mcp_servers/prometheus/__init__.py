"""Read-only Prometheus, as MCP tools."""
