"""A company's linked forecast and its valuation. It is pure arithmetic, which needs no data source and no sandbox."""

# The tools whose results hold a whole model.
FORECASTING_TOOLS = ("forecast_company", "revise_forecast")
LONGEST_CASE_NAME = 60
