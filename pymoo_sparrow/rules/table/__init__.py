"""The rule table that users get: its files, its words, scoring and recommending."""
