"""Imports a discovery production from its load files."""
