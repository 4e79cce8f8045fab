"""Progress and cancelling, memory, threads, signals and platforms."""
