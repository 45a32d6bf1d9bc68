"""Evaluates and traces chips, with kernels that are written for each."""
