"""Many proofs: workers on this machine, clusters, and bundles."""
