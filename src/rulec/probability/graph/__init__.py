"""From the core to a graph of values, for one roll and its policies. `policies` is the way in."""
