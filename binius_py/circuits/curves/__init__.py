"""Elliptic curves, and the prime fields under them."""
