"""The files that `whyset init` writes."""
