"""The game as a small typed program. `rulec.lower` makes it; the code generators and the odds read it.

Its expressions are the model's and a few more. A roll, a follow-up, an offer, validation and migration are
functions made of seven kinds of statement, and all that they need of a runtime is in `primitives`.
"""
