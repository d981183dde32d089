"""The Estimators page."""
