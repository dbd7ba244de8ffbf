"""What a change of rules would have done: two versions of a runbook over past windows."""
