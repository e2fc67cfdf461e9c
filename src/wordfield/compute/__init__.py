"""Computing: Numba's decorators, the SIMD type, threads and forks; PyTorch's device, optimizers and loop."""
