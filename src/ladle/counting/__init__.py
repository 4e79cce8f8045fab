"""How many texts have each code: from a coded sample, and a predictor for the other texts."""
