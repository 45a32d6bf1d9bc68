"""A second verifier, written from docs/protocol.md in Python ints. It imports nothing of binius_py.

It reads the key's bytes itself, and builds every vector in full, so it is slow.
"""
