"""What has changed in a report's data since it was written. See docs/refresh.md."""
