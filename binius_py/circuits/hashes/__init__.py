"""Hash functions, and what is built on them: HMAC, chains and Merkle trees."""
