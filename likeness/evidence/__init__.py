"""Reads a case folder: its settings, its exhibit lists, and the hash and pixels of every file."""
