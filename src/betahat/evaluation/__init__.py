"""Numbers only: how well scores rank, classify and match the outcomes."""
