"""The tables that every output shows after the topics. To add one, list it in `further_tables`."""

from ladle.counting.tables import accuracy
from ladle.evaluate.tables import Table
from ladle.model import Model


def further_tables(model: Model) -> list[Table]:
    return [table for table in (_accuracy(model),) if table]


def _accuracy(model: Model) -> Table | None:
    return accuracy(model) if model.coding and model.has_codes else None
