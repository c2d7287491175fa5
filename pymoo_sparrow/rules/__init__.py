"""Association rules as a pymoo problem, and the searches that solve it."""
