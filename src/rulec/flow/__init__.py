"""What depends on what in a roll. The checker and the lowering both go by it."""

from .chance import Chance, Line
from .places import Spot, Store
from .rolls import Flow

__all__ = ["Chance", "Flow", "Line", "Spot", "Store"]
