"""The models: check the input, run the chains, return a Fit."""
