"""Findings for a quantity: the few rules that each shift its mean, given the others."""
