"""Aggregation: circuits that run the verifier, and the tree of their proofs."""
