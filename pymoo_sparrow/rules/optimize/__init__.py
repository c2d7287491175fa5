"""The pymoo side: rule mining as a problem, and the algorithms and operators made for it."""
