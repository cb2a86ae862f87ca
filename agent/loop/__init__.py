"""One round: the model's call, its history, and the tools that it asks for."""
