"""Preferred centers: the entities of a sentence that the next one takes up."""

import cpqe_hf.encoding  # noqa: F401  # first, for the reason given there
