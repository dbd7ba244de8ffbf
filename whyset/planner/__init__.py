"""The PlanningAgent: from a prompt to a plan, and from a plan to checked verdicts."""
