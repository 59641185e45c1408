"""Regenerate the sweeps that the Layer sweep page opens on. They hold scores, and no text."""

import argparse

from kpe_core.documents.corpora.named import load_named
from kpe_core.documents.reading import ReadOptions
from kpe_core.encoders import hub
from kpe_core.probing.mixes import Selective
from kpe_core.probing.runner import run_sweep
from kpe_core.probing.saved import SHIPPED
from kpe_core.probing.settings import SweepSettings
from kpe_core.rankers.jointgl.graph import PhraseGraph

SCORERS = ("jointgl", "embedrank", "sifrank", "probe", "attention")
# The page lists them by name. Those that repeat the paper read the first window only, as it does.
SWEEPS = {
    "1-bert-inspec-pretagged": SweepSettings(
        data="inspec-pretagged", first_window=True, selective=(Selective(gamma=0.9),)
    ),
    "2-bert-duc2001": SweepSettings(data="duc2001", first_window=True, selective=(Selective(gamma=0.95),)),
    "3-bert-semeval2010": SweepSettings(data="semeval2010", first_window=True, selective=(Selective(gamma=0.5),)),
    "4-bert-inspec": SweepSettings(data="inspec", selective=(Selective(gamma=0.9),), scorers=SCORERS, heads=True),
    "5-roberta-inspec-pretagged": SweepSettings(data="inspec-pretagged", encoder=hub.ROBERTA, first_window=True),
    "6-minilm-inspec-pretagged": SweepSettings(data="inspec-pretagged", encoder=hub.MINILM, first_window=True),
    "7-bert-duc2001-beta": SweepSettings(data="duc2001", first_window=True, graph=PhraseGraph(beta=0.2)),
    "8-roberta-inspec": SweepSettings(data="inspec", encoder=hub.ROBERTA, scorers=SCORERS),
    "9-gpt2-inspec": SweepSettings(data="inspec", encoder=hub.GPT2, scorers=SCORERS),
    "distance-bert-inspec": SweepSettings(
        data="inspec", scorers=("distance", "jointgl", "probe"), reading=ReadOptions(limit=200)
    ),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SWEEPS, default=SWEEPS, help="regenerate these alone")
    for name in parser.parse_args().only:
        settings = SWEEPS[name]
        print(settings.full_title, flush=True)
        documents = load_named(settings.data)[: settings.reading.limit]
        run_sweep(documents, settings, transformed=True).save(SHIPPED / f"{name}.npz")
