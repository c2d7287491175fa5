"""`RuleClassifier`: an ordered list of rules, grown one at a time and then pruned."""
