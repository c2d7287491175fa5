"""Deleting items from data, which keeps its own form: in memory, and in its file."""
