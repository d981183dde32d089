"""The published studies of Cao (2014)."""

from aibviz.studies.declaration import Study
from aibviz.studies.scenarios import PUBLISHED

STUDIES = {
    study.name: study
    for study in (Study("means", PUBLISHED, ("aib", "hs", "sb", "neg", "de", "aib_tau1", "mle")),)
}
