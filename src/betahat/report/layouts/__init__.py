"""How each result is laid out. A module here has the name of the one that defines the result."""
