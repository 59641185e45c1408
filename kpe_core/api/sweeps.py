"""The public way to run a layer sweep."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.evaluation.protocols import PROTOCOLS, Protocol
from kpe_core.plotting.study import study_files, write_study
from kpe_core.probing.curves import curves
from kpe_core.probing.custom_scorer import OwnScorer
from kpe_core.probing.heads import Heads
from kpe_core.probing.mixes import Selective
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import SweepReport, check_choice
from kpe_core.probing.saved import runs_folder
from kpe_core.probing.scorers import CONTROL, JOINTGL, SCORERS
from kpe_core.probing.settings import TRANSFORMS, SweepSettings, Transform, data_name
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.storage.files import data_dir

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from numpy.typing import NDArray


class Sweep:
    """The scores of every layer, mix and baseline, in percent. A `measure` is such as ``f1@10`` or ``recall@5``."""

    def __init__(self, report: SweepReport, documents: Sequence[Document] = (), device: str | None = None) -> None:
        self._report, self._documents, self._device = report, documents, device

    def __repr__(self) -> str:
        return f"<Sweep of {self._report.caption}>"

    @property
    def command(self) -> str:
        """The command line that repeats it."""
        return self._report.command

    def under(
        self, *, protocol: Protocol | None = None, transform: Transform | None = None, scorer: str | None = None
    ) -> "Sweep":
        """The same run under another protocol, transform or one of its scorers. Nothing is scored again."""
        own = self._report
        report = SweepReport(own.run, protocol or own.protocol, transform or own.transform, scorer or own.scorer)
        return Sweep(report, self._documents, self._device)

    def table(self, measure: str = "f1@10") -> "pd.DataFrame":
        """A row for each layer, mix and baseline: nine means, and for `measure` the interval and the paired test."""
        import pandas as pd

        return pd.DataFrame(self._report.records(measure)).set_index("embedding")

    def per_document(self) -> "pd.DataFrame":
        """A row for each document and each layer, mix and baseline."""
        import pandas as pd

        header, rows = self._report.per_document()
        return pd.DataFrame(rows, columns=header)

    def latex(self, measure: str = "f1@10") -> str:
        """The paper's Table 1 with the paired tests on `measure`, for the booktabs package."""
        return self._report.latex(measure)

    def figure(self, measure: str = "f1@10") -> "go.Figure":
        """`measure` by layer, with its 95% band and the baselines."""
        from kpe_core.plotting.sweep import curves_figure

        return curves_figure(curves([self._report], measure))

    def heads(self) -> "pd.DataFrame":
        """Nine means for each layer and head, both counted from 1."""
        import pandas as pd

        header, rows = Heads(self._report).table()
        return pd.DataFrame(rows, columns=header).set_index(["layer", "head"])

    def against(self, other: "Sweep", measure: str = "f1@10", *, relative: bool = False) -> "pd.DataFrame":
        """Paired tests against a run on the same documents: layer by layer, or at equal `relative` depth."""
        import pandas as pd

        return pd.DataFrame(Pairing(self._report, other._report, measure, relative).records)

    def arrays(self) -> dict[str, "NDArray[Any]"]:
        """Each document's ``scores`` and each candidate's ``phrase_vectors``, with arrays that name their axes."""
        from kpe_core.probing.arrays import arrays_of

        return arrays_of(self._report, self._documents, device=self._device)

    def export(self, folder: str | os.PathLike[str], measure: str = "f1@10") -> None:
        """Write the figures, the tables, the data behind them, a paragraph of methods and the command."""
        write_study(study_files(self._report, measure), Path(folder))


def sweep(
    data: str | os.PathLike[str],
    *,
    encoder: str = hub.BERT,
    protocol: Protocol = "standard",
    transform: Transform = "none",
    first_window: bool = False,
    alpha: float = PhraseGraph.alpha,
    beta: float = PhraseGraph.beta,
    lam: float = PhraseGraph.lam,
    mixes: Iterable[Mapping[int, float]] = (),
    selective: str | Iterable[str] = (),
    validation: str | os.PathLike[str] | None = None,
    device: str | None = None,
    scorer: str | OwnScorer | Iterable[str | OwnScorer] = JOINTGL,
    heads: bool = False,
    training: str | os.PathLike[str] | None = None,
    limit: int | None = None,
) -> Sweep:
    """Score every layer of `encoder`, and save the run. `data` is a corpus's name or a path.

    Each of `mixes` maps layers to weights. `selective` is ``"K:GAMMA"``, such as ``"4:0.9"``, or a published setting's
    name; its layers are chosen on `validation`, on the named corpus's own validation split, or by cross-validation.
    So is the best of the `heads`. A `scorer` is a name, or a function from one layer's states and the candidates to
    their scores; a run with such a function is not saved. The probe learns from `training`, or by cross-validation.
    """
    from kpe_core.probing.runner import run_sweep

    check_choice("protocol", protocol, PROTOCOLS)
    check_choice("transform", transform, TRANSFORMS)
    asked = [scorer] if isinstance(scorer, str) or callable(scorer) else list(scorer)
    names: list[str] = []
    for own in asked:
        name = own if isinstance(own, str) else getattr(own, "__name__", "own")
        taken = callable(own) and name in (*SCORERS, CONTROL, *names)
        names.append(f"{name} (own, {len(names) + 1})" if taken else name)
    functions = {name: own for name, own in zip(names, asked, strict=True) if callable(own)}
    settings = SweepSettings(
        data=data_name(data),
        encoder=encoder,
        first_window=first_window,
        graph=PhraseGraph(alpha=alpha, beta=beta, lam=lam),
        mixes=(mixes,) if isinstance(mixes, Mapping) else tuple(map(dict, mixes)),
        selective=tuple(map(Selective.parse, [selective] if isinstance(selective, str) else selective)),
        validation=None if validation is None else data_name(validation),
        reading=ReadOptions(limit=limit),
        scorers=tuple(names),
        heads=heads,
        training=None if training is None else data_name(training),
    )
    folder, transformed = None if functions else runs_folder(data_dir()), None if transform == "none" else True
    documents = load_corpus(data, settings.reading)
    run = run_sweep(documents, settings, folder=folder, transformed=transformed, device=device, own=functions)
    return Sweep(SweepReport(run, protocol, transform), documents, device)
