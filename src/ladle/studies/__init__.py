"""Questions that need many fits: the number of topics, and stability across seeds."""
