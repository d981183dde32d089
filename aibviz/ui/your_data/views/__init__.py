"""The views of an analysis, each of which draws whatever has arrived."""
