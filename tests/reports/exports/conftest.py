import pytest

PROGRAMS = {"pdf": ("chromium", "pdftotext"), "beamer": ("pdflatex", "pdftotext")}


def pytest_collection_modifyitems(items):
    """A test with a `format` parameter needs that format's programs."""
    for item in items:
        format = getattr(item, "callspec", None) and item.callspec.params.get("format")
        if "exports" in item.path.parts and format in PROGRAMS:
            item.add_marker(pytest.mark.needs(*PROGRAMS[format]))
