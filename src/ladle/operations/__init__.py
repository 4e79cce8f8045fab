"""What a user does with a model. `LDA` and the jobs of `runs/` both call these."""
