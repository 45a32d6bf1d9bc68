"""Kernels on numbers modulo a prime, which serve the hints of the circuit library."""
