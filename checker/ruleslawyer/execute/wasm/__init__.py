"""The game compiled to WebAssembly, and the kernels that drive it in batches."""
