"""The PlanningAgent: compiles a runbook and runs its plan."""
