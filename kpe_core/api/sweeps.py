"""The public way to run a layer sweep."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Protocol
from kpe_core.notices import Notice
from kpe_core.output.tables import written
from kpe_core.plotting.study import study_destinations, study_files
from kpe_core.probing.curves import curves
from kpe_core.probing.distance_report import DistanceReport, per_document
from kpe_core.probing.heads import Heads
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import MEASURE
from kpe_core.probing.request import SweepRequest
from kpe_core.probing.scorers import DISTANCE
from kpe_core.probing.settings import Transform
from kpe_core.probing.sweep import SweepResult, sweep_layers
from kpe_core.storage.files import data_dir

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from numpy.typing import NDArray


class Sweep:
    """The scores of every layer, mix and baseline, in percent. A `measure` is such as ``f1@10`` or ``recall@5``."""

    def __init__(self, result: SweepResult, device: str | None, scorer: str) -> None:
        self._result, self._report, self._device, self._scorer = result, result.report, device, scorer
        self._distances = DistanceReport(self._report) if scorer == DISTANCE else None

    def __repr__(self) -> str:
        return f"<Sweep of {(self._distances or self._report).caption}>"

    @property
    def command(self) -> str:
        """The command line that repeats it."""
        return self._report.command

    @property
    def notices(self) -> tuple[Notice, ...]:
        """The warnings and notes of the run."""
        return self._result.notices

    def under(
        self, *, protocol: Protocol | None = None, transform: Transform | None = None, scorer: str | None = None
    ) -> "Sweep":
        """The same run under another protocol, transform or one of its scorers. Nothing is scored again."""
        given: dict[str, Any] = {"protocol": protocol, "transform": transform, "scorer": scorer != DISTANCE and scorer}
        report = replace(self._report, **{name: value for name, value in given.items() if value})
        return Sweep(replace(self._result, report=report), self._device, scorer or self._scorer)

    def table(self, measure: str = MEASURE) -> "pd.DataFrame":
        """A row for each layer, mix and baseline: nine means, and for `measure` the interval and the paired test.

        Under the scorer ``distance``, a row for each geometry, dimension and layer, with the spread over seeds.
        """
        import pandas as pd

        if self._distances:
            return pd.DataFrame(self._distances.records(measure)).set_index(["geometry", "dimension", "layer"])
        return pd.DataFrame(self._report.records(measure)).set_index("embedding")

    def per_document(self) -> "pd.DataFrame":
        """A row for each document and each layer, mix and baseline."""
        import pandas as pd

        header, rows = per_document(self._report)
        return pd.DataFrame(rows, columns=header)

    def latex(self, measure: str = MEASURE) -> str:
        """The paper's Table 1 with the paired tests on `measure`, for the packages booktabs and graphicx."""
        if self._distances:
            return written(self._distances.tables(measure), "latex")
        return self._report.latex(measure)

    def figure(self, measure: str = MEASURE) -> "go.Figure":
        """`measure` by layer, with its 95% band and the baselines."""
        from kpe_core.plotting.distance import distance_figure
        from kpe_core.plotting.sweep import curves_figure

        if self._distances:
            return distance_figure(self._distances.panels(measure), measure)
        return curves_figure(curves([self._report], measure))

    def heads(self) -> "pd.DataFrame":
        """Nine means for each layer and head, both counted from 1."""
        import pandas as pd

        header, rows = Heads(self._report).table()
        return pd.DataFrame(rows, columns=header).set_index(["layer", "head"])

    def against(self, other: "Sweep", measure: str = MEASURE, *, relative: bool = False) -> "pd.DataFrame":
        """Paired tests against a run on the same documents: layer by layer, or at equal `relative` depth."""
        import pandas as pd

        if self._distances or other._distances:
            raise KpeError("Two runs cannot be paired under the scorer distance. Choose another with under(scorer=).")
        return pd.DataFrame(Pairing(self._report, other._report, measure, relative).records)

    def arrays(self) -> dict[str, "NDArray[Any]"]:
        """Each document's ``scores`` and each candidate's ``phrase_vectors``, with arrays that name their axes."""
        from kpe_core.probing.arrays import arrays_of

        return arrays_of(self._report, self._result.documents, device=self._device)

    def export(self, folder: str | os.PathLike[str], measure: str = MEASURE) -> None:
        """Write the figures, the tables, the data behind them, a paragraph of methods and the command."""
        destinations = study_destinations(Path(folder), self._report.run.header.settings)
        for name, content in study_files(self._report, measure).items():
            destinations[name].write(content)


def sweep(data: str | os.PathLike[str], **options: Any) -> Sweep:
    """Score every layer of an encoder, and save the run. `data` is a corpus's name or a path.

    The options are those of ``kpe sweep``: `encoder`, `scorer`, `heads`, `protocol`, `transform`, `first_window`,
    `alpha`, `beta`, `lam`, `mixes`, `selective`, `validation`, `training`, `geometry`, `dimensions`, `seeds`,
    `device`, `limit`, `keep_duplicates` and the columns to read.

    Each of `mixes` maps layers to weights. `selective` is ``"K:GAMMA"``, such as ``"4:0.9"``, or a published setting's
    name; its layers are chosen on `validation`, on the named corpus's own validation split, or by cross-validation.
    So is the best of the `heads`. A `scorer` is a name, or a function from one layer's states and the candidates to
    their scores; a run with such a function is not saved. The scorers ``probe`` and ``distance`` learn from
    `training`, or by cross-validation.
    """
    if unknown := sorted(options.keys() & {"against", "measure"}):
        raise TypeError(f"sweep() takes no {unknown[0]}. Pass it to a method of the result.")
    request = SweepRequest.of(data, **options)
    return Sweep(sweep_layers(request, data_dir()), request.device, request.settings.scorers[0])
