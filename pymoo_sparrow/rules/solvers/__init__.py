"""The Pareto front of rules, its proof and its search."""
