"""Plumbing that knows nothing of art or evidence: the cache, atomic writes, parallel loops, hashing and array types."""
