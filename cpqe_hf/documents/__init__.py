"""Documents, and the files that hold them."""
