"""The problem file, read into a checked and typed Problem."""
