"""Speed and memory, as ratios to other tools measured side by side on one thread."""
