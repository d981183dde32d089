"""Data sets, and readers for them."""
