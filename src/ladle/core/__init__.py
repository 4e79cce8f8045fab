"""The statistical model on plain arrays. It imports no reader, no pandas and no scikit-learn."""
