"""ExecutorAgents: each takes one subtask through think and act steps, over MCP."""
