"""The settings and defaults that several pages have in common."""

from aibviz.priors import parse_prior
from aibviz.settings import Integer

PUBLISHED_PRIORS = tuple(map(parse_prior, ("aib", "hs", "sb", "neg", "de(rate=1)")))
SEED = Integer("seed", "Seed", 0, "A seed repeats the data and the draws.", 0, 10**9)
