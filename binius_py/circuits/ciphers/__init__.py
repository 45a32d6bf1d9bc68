"""Block and stream ciphers."""
