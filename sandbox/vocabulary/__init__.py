"""Periods, units, currencies, measures and companies' names, each defined once. Every layer may import these."""
