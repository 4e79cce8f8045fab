"""A fitted model as plain data, with its run and its history."""

from ladle.model.fitted import Checks, CodesFound, Documents, Model, Subtopics
from ladle.model.run import Run, Settings

__all__ = ["Checks", "CodesFound", "Documents", "Model", "Run", "Settings", "Subtopics"]
