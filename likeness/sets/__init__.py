"""A set of works with its features: which works are duplicates, and which are independent of each other."""
