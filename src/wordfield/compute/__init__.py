"""What trainers share: Numba's decorators, the SIMD type and threads; PyTorch's device, optimizers and loop."""
