"""One module a comparison. Each has `measure() -> list[Row]`, and runs in a process of its own."""
