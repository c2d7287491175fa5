"""Data passes once down the line: `files`, `shapes`, `columns`, `items`, `counting`."""
