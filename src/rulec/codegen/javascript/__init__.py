"""Prints the core as JavaScript, in ES2019. `runtime/` mirrors the Python engine's."""
