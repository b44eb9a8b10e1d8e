"""Fixes and dead ends: found in steps, merged across runs, and looked up by their error."""
