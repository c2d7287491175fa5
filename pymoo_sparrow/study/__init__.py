"""Comparing any pymoo algorithms on any pymoo problems."""
