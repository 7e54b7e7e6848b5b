"""The settings that bear on a result."""
