"""Keeps track of what was built: lists of hashes, verification, bundles, publishing and history."""
