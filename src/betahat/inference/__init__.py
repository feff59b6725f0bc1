"""Numbers only: intervals, tests, predictions and influence."""
