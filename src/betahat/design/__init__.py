"""From a formula to a frozen schema, and from rows to blocks of the design matrix."""
