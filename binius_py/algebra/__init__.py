"""What stands behind the public modules `ntt`, `field` and `blocks`."""
