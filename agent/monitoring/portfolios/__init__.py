"""Saved portfolios: reading what a user brings, keeping it, and changing it. See docs/portfolios.md."""
