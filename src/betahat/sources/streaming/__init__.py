"""Tables that come in pieces: one kind for each column, a spool to keep them, and passes over them."""
