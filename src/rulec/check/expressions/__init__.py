"""Gives each expression its type, and each name its meaning."""
