"""The methods for distributions: of one die, of sums, of ranked and grouped dice, and of listed pools."""
