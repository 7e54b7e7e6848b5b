"""Turns a file's bytes into the pictures that a viewer shows. `pictures.py` chooses the reader."""
