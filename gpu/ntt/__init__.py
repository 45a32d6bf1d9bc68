"""The additive NTT in every field, and the other operations of the NTT library."""
