"""The additive NTT over F, and on it the operations of the NTT library in every field."""
