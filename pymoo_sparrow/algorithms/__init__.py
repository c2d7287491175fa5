"""General pymoo algorithms. Nothing here knows about rules."""
