"""Density optimisation on the design mesh: the seeds and mutants of a search."""
