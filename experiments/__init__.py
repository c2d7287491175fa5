"""Benchmarks and reproductions. Run each from the checkout as `python -m experiments.<name>`."""
