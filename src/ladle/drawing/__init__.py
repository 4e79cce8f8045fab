"""Figures of a model that the Word file and `ladle.plot` share. Needs Matplotlib."""
