"""The pages of saved portfolios. Their figures are the tools' results, in the panels of company pages."""
