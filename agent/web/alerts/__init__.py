"""The section on alerts of the page of schedules, and the forms that make one."""
