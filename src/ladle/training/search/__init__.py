"""Finds a good start for the main chain, by running and combining short chains."""
