"""The steps of a worked solution. Each function adds its sentences, formulas and tables to a `Page`."""
