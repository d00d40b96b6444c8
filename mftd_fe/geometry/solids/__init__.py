"""Geometry in three dimensions: surfaces, solids, their models, and the shapes of their parts."""
