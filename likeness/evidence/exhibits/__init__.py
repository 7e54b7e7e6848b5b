"""Exhibit lists and other tables: their columns, and the designations in them."""
