"""A table's columns: the type of each, and which are worth keeping."""
