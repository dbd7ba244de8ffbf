"""A run's life from request to record, whoever asks."""
