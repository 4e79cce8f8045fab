"""Makes topics read as a summary: themes, names and quotes."""
