import json

import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.extraction.corrections import Corrections
from kpe_core.workspace import labels, library, results
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.store import Workspace

TABLE = b"Paper,Summary,Full report,Terms\n104,Of it.,The secret dog.,dog\n87,Of them.,The cat.,cat\n"


def on_disk(workspace):
    return [path for path in workspace.folder.rglob("*") if path.is_file()]


def test_a_document_comes_back_as_it_was_and_is_kept_once(workspace):
    tagged = Document.from_tagged("7", ((("Heat", "NN"), ("\ud83d", "NN")),), ("heat",))
    first, again = (library.add_document(workspace, tagged) for _ in range(2))
    assert first.id == again.id
    assert library.stored_document(Workspace(workspace.folder), first.files[0]) == tagged


def test_names_never_repeat(workspace):
    first, second = (library.add_collection(workspace, [("a.txt", text)]) for text in (b"One.", b"Two."))
    assert (first.name, second.name) == ("a.txt", "a.txt (2)")
    with pytest.raises(KpeError, match="already called"):
        library.rename(workspace, second, " a.txt ")


@pytest.mark.parametrize(
    ("after", "small"),
    [
        ("The quick brown fox jumps over it.", True),
        ("The quick brown fix jumps", True),
        ("The quick", False),
        ("", False),
    ],
)
def test_an_edit_is_small_only_if_it_loses_next_to_nothing(after, small):
    assert library.is_small_edit("The quick brown fox jumps", after) == small


def test_deleting_an_upload_leaves_nothing_that_was_made_from_it(workspace):
    other = library.add_document(workspace, Document(text="Another text."))
    before = on_disk(workspace)
    item = library.add_collection(workspace, [("papers.csv", TABLE)])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    library.add_part(workspace, row := corpus.load()[0], item.id)
    labels.keep(workspace, row, Corrections({"it": "accepted"}), item.id)
    corrected = CorpusChoice.of_item(workspace, labels.as_collection(workspace), labelled=True)
    assert [(one.text, one.keyphrases) for one in corrected.load()] == [("Of it.", ("it",))]
    for id, source in (("a", corpus), ("b", corrected)):
        results.keep(workspace, id, [id], kind="k", title="", finished=True, arguments={"corpus": source.reference})
    assert [own.id for own in library.recent(workspace)] == [item.id, other.id]
    library.delete(workspace, item)
    assert sorted(on_disk(workspace)) == sorted(before)
    with pytest.raises(KpeError, match="has been deleted"):
        corpus.load()


@pytest.mark.parametrize("names", [["-my papers (1).csv"], ["a.csv", "b.csv"]])
def test_the_command_s_arguments_read_an_upload_as_the_page_did(workspace, names, kpe, tmp_path, monkeypatch):
    item = library.add_collection(
        workspace, [(name, TABLE.replace(b"104", name[0].encode()).replace(b"87", name[:2].encode())) for name in names]
    )
    item = library.save(
        workspace, item, options={"text_column": "Full report", "id_column": "Paper", "title_column": ""}
    )
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / corpus.data).write_bytes(corpus.archive())
    status, output, _ = kpe("extract", corpus.data, *corpus.flags, "--method", "textrank", "--format", "jsonl")
    records = [json.loads(line) for line in output.splitlines()]
    assert (status, [record["id"] for record in records]) == (0, [document.id for document in corpus.load()])
    assert "dog" in records[0]["keyphrases"][0]["text"]
