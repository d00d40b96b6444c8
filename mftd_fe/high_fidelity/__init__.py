"""Evaluators that judge a design, boundary refinement, and verification."""
