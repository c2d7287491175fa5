"""The few rules that each tell something new. docs/findings.md explains the method."""
