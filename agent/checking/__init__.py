"""A report's numbers, checked against the evidence that they cite."""
