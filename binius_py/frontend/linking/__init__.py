"""From the addresses of bytes to the prover's copies and the verifier's links."""
