import json

import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.documents.reading import HeaderInDoubt
from kpe_core.extraction.corrections import Corrections
from kpe_core.workspace import deletion, labels, library, results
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


def result_of(corpus, id):
    about = {"kind": "map", "title": f"{corpus.name}, by TF-IDF", "finished": True}
    results.keep(corpus.workspace, id, [id], arguments={"corpus": corpus.reference}, **about)


def test_a_deletion_names_all_that_goes_can_be_undone_and_in_the_end_leaves_nothing(workspace, monkeypatch):
    other = library.add_document(workspace, Document(text="Another text."))
    before = on_disk(workspace)
    item = library.add_collection(workspace, [("papers.csv", TABLE)])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    library.add_part(workspace, row := corpus.load()[0], item.id)
    labels.keep(workspace, row, Corrections({"it": "accepted"}))
    labels.as_collection(workspace)
    workspace.values.put(library.key_for(item.id, "language"), "secret language")
    result_of(corpus, "a")
    whole = {shelf: workspace.read(shelf) for shelf in ("items", "labels", "values", "results")}

    planned = deletion.of_item(workspace, item, labels.keys_in(workspace, item))
    assert planned.contents == [
        "Map: papers.csv, by TF-IDF",
        "The options and decisions that you chose for it",
        "Corrected documents: 1",
    ]
    id = deletion.carry_out(workspace, planned)
    assert [kept.id for kept in library.recent(workspace)] == [other.id]
    with pytest.raises(KpeError, match="has been deleted"):
        corpus.load()
    deletion.remove_expired(workspace)
    deletion.restore(workspace, id)
    assert {shelf: workspace.read(shelf) for shelf in whole} == whole
    assert (corpus.load()[0].text, results.find(workspace, "a").value) == (row.text, ["a"])

    deletion.carry_out(workspace, planned)
    monkeypatch.setattr(deletion, "DAYS_KEPT", 0)
    deletion.remove_expired(workspace)
    assert sorted(on_disk(workspace)) == sorted(before)
    assert not any(b"secret" in path.read_bytes() for path in before)


def test_corrections_belong_to_their_text_and_not_to_the_upload_that_brought_it(workspace):
    old, new = (library.add_collection(workspace, [(name, TABLE)]) for name in ("old.csv", "new.csv"))
    row = CorpusChoice.of_item(workspace, old, labelled=False).load()[0]
    labels.keep(workspace, row, Corrections({"it": "accepted"}))
    workspace.deleted.remove(deletion.carry_out(workspace, deletion.of_item(workspace, old)))
    labels.release(workspace, row)
    assert labels.keys_in(workspace, new) == [labels.key_of(row)]
    assert [(one.text, one.keyphrases) for one in labels.labelled(workspace)] == [("Of it.", ("it",))]


def test_a_new_name_reaches_what_was_made_from_a_collection(workspace):
    item = library.add_collection(workspace, [(name, name.encode()) for name in ("a.txt", "b.txt", "c.txt")])
    assert item.name == "a.txt, b.txt and 1 more"
    result_of(CorpusChoice.of_item(workspace, item, labelled=False), "a")
    library.rename(workspace, item, r"Reefs \1")
    result = results.find(workspace, "a")
    assert (result.title, CorpusChoice.of(workspace, result.arguments["corpus"]).name) == (
        r"Reefs \1, by TF-IDF",
        r"Reefs \1",
    )


def test_a_result_that_was_made_before_a_doubtful_header_was_asked_about_keeps_its_rows(workspace):
    item = library.add_collection(workspace, [("reviews.csv", b"Excellent\nThe pump is quiet.\nIt broke in a week.\n")])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    with pytest.raises(HeaderInDoubt):
        corpus.load()
    assert len(CorpusChoice.of(workspace, corpus.reference).load()) == 2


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
