"""A normal-means posterior summed on a grid of its hyperparameters, in milliseconds."""
