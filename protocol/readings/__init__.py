"""The sums in which a verifier reads the system. All its other work is small."""
