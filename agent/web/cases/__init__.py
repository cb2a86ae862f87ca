"""Changing a forecast's assumptions under its report. See docs/forecasts.md."""
