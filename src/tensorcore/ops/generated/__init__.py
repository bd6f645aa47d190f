"""What ``make generate`` writes from the tables."""
