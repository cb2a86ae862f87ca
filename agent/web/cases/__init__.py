"""Changing a forecast's assumptions under its report. See docs/cases.md."""
