"""The chain, and everything that steers it."""
