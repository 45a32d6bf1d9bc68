"""A RISC-V machine, on which any static RV32IM program is a circuit."""
