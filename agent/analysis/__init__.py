"""Fundamentals, valuation and holdings, for tools and pages alike."""
