"""A fitted model as plain data, with its run and its history."""

from ladle.model.fitted import Checks, Documents, Model, Subtopics
from ladle.model.run import Run, Settings

__all__ = ["Checks", "Documents", "Model", "Run", "Settings", "Subtopics"]
