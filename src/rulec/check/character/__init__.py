"""What a character stores, and what follows from it: tables, fields, rules and thresholds."""
