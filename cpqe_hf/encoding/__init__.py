"""What our models share: a pretrained encoder that reads one text beside another."""

# Importing transformers loads our models (see cpqe_hf/__init__.py). That must happen here, before
# any module that they need is half-way through its own import.
import transformers  # noqa: F401
