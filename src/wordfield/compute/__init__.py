"""What compiled code shares: the Numba decorator, the SIMD type and threads."""
