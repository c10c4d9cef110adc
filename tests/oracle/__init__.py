"""A second reading of docs/laws.md, and generated plays on which every engine must agree with it.

The interpreter is `dice`, `evaluation`, `characters`, `lines`, `dependencies`, `changes`, `rolls`,
`follow_ups` and `player`. It reads `rulec.model` alone, and is slow and plain on purpose. The other files
write games, play them and compare.
"""
