"""The VAE, crossover, selection and the loop. Nothing here knows any mechanics."""
