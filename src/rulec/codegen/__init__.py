"""Prints the core as Python and as JavaScript."""
