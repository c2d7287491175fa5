"""From a frame to a table or baskets."""
