"""The (a, b) plane of inverted-beta priors, for one set of normal means."""
