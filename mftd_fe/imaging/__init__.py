"""Element fields as images, and back."""
