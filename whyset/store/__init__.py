"""All that whyset keeps, a module a subject."""
