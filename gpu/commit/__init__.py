"""Reed-Solomon encoding, Merkle trees, and the other uses of BLAKE3."""
