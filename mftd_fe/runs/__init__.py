"""Recipes, the workers that carry them out, and the run folder."""
