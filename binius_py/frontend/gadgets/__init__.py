"""Look-ups, memory, sorting and field products, on rows of bytes: how each is run and proved."""
