"""The public ways to read documents, to map them and to run a layer sweep."""

import html
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.evaluation.protocols import PROTOCOLS, Protocol
from kpe_core.figures.map_file import FORMAT_OF_EXTENSION, map_file
from kpe_core.figures.study import study_files, write_study
from kpe_core.probing.curves import curves
from kpe_core.probing.heads import Heads
from kpe_core.probing.mixes import Selective
from kpe_core.probing.own_scorer import OwnScorer
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import Report, check_choice
from kpe_core.probing.saved import runs_folder
from kpe_core.probing.scorers import CONTROL, JOINTGL, SCORERS
from kpe_core.probing.settings import TRANSFORMS, SweepSettings, Transform, data_name
from kpe_core.rankers.jointgl.graph import Graph
from kpe_core.rankers.methods import DEFAULT
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.storage import data_dir, write_atomically

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from numpy.typing import NDArray

    from kpe_core.maps.collection.theme_map import ThemeMap


def read(
    source: str | os.PathLike[str],
    *,
    text_column: str | None = None,
    title_column: str | None = None,
    id_column: str | None = None,
    year_column: str | None = None,
    keyphrase_column: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    limit: int | None = None,
) -> list[Document]:
    """The documents of a file, an export, a folder or a named corpus. The options are those of the commands.

    Each has an `id`, a `title`, a `text`, a `year`, a `doi`, its own `keyphrases`, its row's other `columns`, and the
    reader's `warnings`. Rows that are left out, and the columns that were read, go to the logger ``kpe_core``.
    """
    options = ReadOptions(
        text_column=text_column,
        title_column=title_column,
        id_column=id_column,
        year_column=year_column,
        keyphrase_column=keyphrase_column,
        separator=separator,
        sheet=sheet,
        limit=limit,
    )
    return load_corpus(source, options)


class CollectionMap:
    """A collection's themes, documents and phrases, as in the JSON of ``kpe map``. An edit returns a new map."""

    def __init__(self, found: "ThemeMap") -> None:
        from kpe_core.maps.collection import records

        self._found, self._records = found, records
        self.themes: list[dict[str, Any]] = records.theme_records(found)
        self.documents: list[dict[str, Any]] = records.document_records(found)
        self.warnings: list[str] = found.warnings

    def __repr__(self) -> str:
        return self._records.summary(self._found)

    def _repr_html_(self) -> str:
        page = html.escape(map_file(self._found, "html").decode())
        return f'<iframe title="Map" srcdoc="{page}" style="width: 100%; height: 760px; border: 0"></iframe>'

    @property
    def phrases(self) -> list[dict[str, Any]]:
        """Every keyphrase, the commonest first."""
        return self._records.phrase_records(self._found)

    @property
    def groups(self) -> list[dict[str, Any]]:
        """What sets each group of each column apart."""
        return self._records.group_records(self._found)

    def table(self) -> "pd.DataFrame":
        """A row a document, in the order of the input: its own columns, its keyphrases and its theme."""
        import pandas as pd

        header, *rows = self._records.table_rows(self._found)
        return pd.DataFrame(rows, columns=header)

    def save(self, path: str | os.PathLike[str], *, view: str = "themes") -> None:
        """Write the format that the name's extension stands for. A picture or a page can show the ``vocabulary``."""
        if not (format := FORMAT_OF_EXTENSION.get(Path(path).suffix[1:].lower())):
            raise KpeError(f"A map cannot be saved as {path}. End the name in .{', .'.join(FORMAT_OF_EXTENSION)}.")
        write_atomically(Path(path), map_file(self._found, format, view))

    def rename(self, theme: str | int, name: str) -> "CollectionMap":
        """Give the theme with this id a name."""
        return CollectionMap(self._found.edited("rename", [str(theme)], name=name))

    def merge(self, theme: str | int, other: str | int) -> "CollectionMap":
        """Let `other` join `theme`. Themes are numbered by size, so ids can change."""
        return CollectionMap(self._found.edited("merge", [str(theme), str(other)]))

    def split(self, theme: str | int) -> "CollectionMap":
        """Make two themes of one."""
        return CollectionMap(self._found.edited("split", [str(theme)]))

    def merge_phrases(self, phrase: str, other: str) -> "CollectionMap":
        """Make `other` a variant of `phrase`."""
        return CollectionMap(self._found.edited("merge phrases", phrases=[phrase, other]))

    def drop_phrase(self, phrase: str) -> "CollectionMap":
        """Leave a phrase and its variants out."""
        return CollectionMap(self._found.edited("drop phrase", phrases=[phrase]))


def collection_map(
    source: str | os.PathLike[str] | Iterable[str | Document],
    *,
    themes: int | None = None,
    edits: str | os.PathLike[str] | None = None,
    method: str | os.PathLike[str] = DEFAULT,
    device: str | None = None,
) -> CollectionMap:
    """The map of a path or a named corpus, of the documents that `read` gives, or of texts, which are numbered from 1.

    `edits` is the Map page's file of them, or a map that was saved as JSON.
    """
    from kpe_core.maps.collection.edits import read_edits
    from kpe_core.maps.collection.survey import check_size, documents_of, read_collection, surveyed
    from kpe_core.maps.collection.theme_map import ThemeMap

    earlier = () if edits is None else read_edits(Path(edits))
    if isinstance(source, str | os.PathLike):
        documents, title = read_collection([os.fspath(source)], ReadOptions(labelled=False, whole_rows=True))
    else:
        documents, title = documents_of(source), "Collection"
    check_size(documents, themes)
    survey = surveyed(documents, title=title, method=os.fspath(method), device=device)
    return CollectionMap(ThemeMap(survey, themes, earlier))


class Sweep:
    """The scores of every layer, mix and baseline, in percent. A `measure` is such as ``f1@10`` or ``recall@5``."""

    def __init__(self, report: Report, documents: Sequence[Document] = (), device: str | None = None) -> None:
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
        report = Report(own.run, protocol or own.protocol, transform or own.transform, scorer or own.scorer)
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
        from kpe_core.figures.sweep import curves_figure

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
    alpha: float = Graph.alpha,
    beta: float = Graph.beta,
    lam: float = Graph.lam,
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
        graph=Graph(alpha=alpha, beta=beta, lam=lam),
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
    return Sweep(Report(run, protocol, transform), documents, device)
