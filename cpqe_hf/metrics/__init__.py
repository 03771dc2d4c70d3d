"""HTER, its alignment, and correlations."""
