"""A company's linked forecast and its valuation. It is pure arithmetic, which needs no data source and no sandbox."""
