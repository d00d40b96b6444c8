"""Data-driven multifidelity topology design with latent crossover."""
