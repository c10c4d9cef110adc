"""Chooses a method for each value of a graph, and an order for the work. `solver` is the way in."""
