"""What a rule is: its counts, measures, constraints and tests."""
