"""When runs start: schedules and alerts, and the workers that take them."""
