"""Turns pictures into vectors with a frozen backbone, once each."""
