"""Where the rules that a model may take come from."""
