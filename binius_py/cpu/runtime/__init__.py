"""What every CPU kernel stands on: the compiler, vector operations, memory and threads."""
