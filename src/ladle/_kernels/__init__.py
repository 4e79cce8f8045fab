"""Compiled loops: arrays in, arrays out. Indices are unchecked, so callers validate first."""
