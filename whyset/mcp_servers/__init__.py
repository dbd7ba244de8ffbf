"""MCP servers: ClickHouse tools, and diagnosis tools on top of them."""
