"""Hiding sensitive rules by deleting items from rows: the problem, and its search."""
