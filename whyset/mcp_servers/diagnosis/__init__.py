"""Diagnosis for other agents: tools, resources and prompts added to the ClickHouse server."""
