"""A read-only MCP server for ClickHouse and chDB. It works alone, without the rest of whyset."""
