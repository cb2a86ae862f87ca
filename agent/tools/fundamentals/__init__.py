"""Ratios, growth and valuation, computed from whichever provider's statements."""
