"""A forecast model as sheets whose formulas are the model's own."""

from reports.exports.workbook.forecast.book import add_model, model_workbook

__all__ = ["add_model", "model_workbook"]
