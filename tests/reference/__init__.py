"""What the simulator needs of a verifier: steps 2 to 9 of docs/protocol.md, in Python ints, with
every vector built in full.
"""
