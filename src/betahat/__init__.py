"""Linear and logistic regression with R's numbers and the working shown."""
