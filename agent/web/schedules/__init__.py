"""The pages of schedules, and the inbox."""
