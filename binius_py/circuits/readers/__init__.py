"""Readers of JSON, CBOR and RLP, which find a value by following a document's structure."""
