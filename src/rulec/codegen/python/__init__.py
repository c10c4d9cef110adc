"""The core as one Python module: the runtime, and then the game."""
