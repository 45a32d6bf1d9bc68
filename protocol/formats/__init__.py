"""What differs between proof formats."""
