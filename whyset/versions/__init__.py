"""Which version a name, a file or a variant means, and how that changes."""
