"""From cells to items: conditions, and the schema that holds them."""
