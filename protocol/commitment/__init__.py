"""The commitment: its levels and their soundness, its queries, and its opening."""
