"""Rolls, actions and their follow-ups."""
