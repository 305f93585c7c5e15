"""For Apache Mahout's users: its model directories, its tools and its reports."""

from howdah.mahout.exporting import export_model
from howdah.mahout.importing import import_model

__all__ = ["export_model", "import_model"]
