from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks.app_load import texts
from benchmarks.headless_tab import headless_tab
from kpe_core import Extractor


def test_twenty_tabs_at_once_get_their_own_answers_while_a_sweep_runs(classroom_server):
    own = texts(20)

    def extract(tab, text):
        tab.run({"Method": "HyperMatch small", "Document": text}, press="Extract")
        return tab.listed()

    with ExitStack() as stack, ThreadPoolExecutor(len(own)) as pool:
        tabs = [stack.enter_context(headless_tab(classroom_server)) for _ in own]
        sweep = stack.enter_context(headless_tab(classroom_server, "Layer_sweep"))
        sweep.run({"Corpus": "Demonstration corpus", "Encoder": "MiniLM-L6"}, press="Run the sweep")
        assert sweep.drawn("progress")
        answers = list(pool.map(extract, tabs, own))
    extractor = Extractor("hypermatch-small")
    assert answers == [[phrase.text for phrase in extractor.extract(text)] for text in own]
    assert len(set(map(tuple, answers))) == len(own)
