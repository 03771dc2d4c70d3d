"""The CpQE model, and the path from text to its estimates."""

# Importing transformers loads our model (see cpqe_hf/__init__.py). That must happen here, before
# any module that the model needs is half-way through its own import.
import transformers  # noqa: F401
