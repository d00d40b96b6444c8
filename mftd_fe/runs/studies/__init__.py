"""Repeated trials of several variants of a problem, and their statistics."""
