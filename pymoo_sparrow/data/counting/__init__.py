"""`Transactions`: which rows hold which items, in memory or in partitions."""
