"""The example games, which `rulec init --from` copies."""
