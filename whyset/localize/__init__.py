"""Finding the slices of a metric that explain its anomaly. The method is in docs/localize.md."""
