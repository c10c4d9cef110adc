"""What every generated engine holds besides its game. It needs only the standard library.

A module holds these files whole, in this order, under one list of imports.
"""

FILES = (
    "values",
    "options",
    "dice",
    "tray",
    "fields",
    "history",
    "migration",
    "changes",
    "characters",
    "tracing",
    "rolls",
)
