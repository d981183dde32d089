"""Samplers and their jitted kernels: arrays and a Generator in, arrays out."""
