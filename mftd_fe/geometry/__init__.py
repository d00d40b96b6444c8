"""Outlines, meshes and the model on them; reading and writing their files."""
