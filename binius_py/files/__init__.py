"""Statements, keys and bundles as plain data, and their codecs."""
