"""The CpQE model, and the path from text to its estimates."""

import cpqe_hf.encoding  # noqa: F401  # first, for the reason given there
