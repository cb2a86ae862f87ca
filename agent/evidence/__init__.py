"""What tools return: how it is stored, shortened for the model, and found by a citation."""
