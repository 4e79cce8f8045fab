"""From a starting point to a model, phase by phase."""
