"""What is made of the weights: odds, tables, charts and warnings."""
