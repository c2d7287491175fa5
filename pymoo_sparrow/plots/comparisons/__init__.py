"""Figures of a `Study`, and a results section made of them."""
