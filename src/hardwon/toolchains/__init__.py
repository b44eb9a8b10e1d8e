"""What commands do, and what their output means.

The facts about each tool are data, in one module of `ecosystems/`. The other modules apply them.
"""
