"""A page for every company: panels of the tools' results, with no model call and no sandbox job."""
