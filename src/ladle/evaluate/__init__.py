"""Reading a model, and the evidence for trusting it."""
