"""Who hears what. `pipeline` has the way from a result to the outbox, and `delivery` sends."""
