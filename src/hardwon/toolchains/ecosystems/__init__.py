"""One module an ecosystem. Each has a list `TOOLS`, and is found by itself."""
