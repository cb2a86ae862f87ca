"""One module for each kind of section. A section is a function from a Desk, a Request and its subjects to Markdown."""
