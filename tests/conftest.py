"""Fixtures that all tests share. Most tests run on a tiny encoder with random weights, which is never a model."""

import asyncio
import os
import string
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Tests import Ray before the code that keeps it on loopback.

if "PYTEST_XDIST_WORKER" in os.environ:  # Threads that outnumber the cores spend their time waiting for each other.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
SERVERS = 3


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="skip every test that asks for a real encoder")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a file's tests in one process, for its fixtures, and deal those in a browser among a few, for a server."""
    items.sort(key=lambda item: item.path.name == "test_restart.py")  # It leaves its server with no model loaded.
    in_a_browser = sorted({item.path for item in items if "browser" in item.fixturenames})
    for item in items:
        if item.path in in_a_browser:
            group = f"server-{in_a_browser.index(item.path) % SERVERS}"
        else:
            group = f"{item.path.parent.name}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def no_real_encoder_if_quick(request):
    """A test that loads one in another thread or process cannot be skipped from here, and is marked `slow`."""
    from kpe_core.encoders import hub

    def fetch(name, *arguments, real=hub.fetch, **options):
        if hub.full_name(name) in hub.REVISIONS and not os.environ.get("KPE_MODELS"):
            pytest.skip("needs a real encoder")
        return real(name, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        if request.config.getoption("quick"):
            patch.setattr(hub, "fetch", fetch)
        yield


@pytest.fixture(scope="session", autouse=True)
def kpe_home(tmp_path_factory):
    """Keep runs and caches out of the user's folders; only the exported encoders outlive a run."""
    home = tmp_path_factory.mktemp("home")
    encoders = Path(__file__).parent.parent / ".pytest_cache" / "encoders"
    encoders.mkdir(parents=True, exist_ok=True)
    (home / "cache").mkdir()
    (home / "cache" / "encoders").symlink_to(encoders)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KPE_HOME", str(home))
        yield home


@pytest.fixture(scope="session")
def kpe_data():
    """The folder of the public data sets."""
    if not os.environ.get("KPE_DATA"):
        pytest.skip("KPE_DATA does not name the folder of the public data sets")
    return Path(os.environ["KPE_DATA"]).resolve()


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a 3-layer BERT, 32 wide, whose pieces are one or two letters."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny-encoder")
    letters = [*string.ascii_lowercase, *string.digits]
    stems = [*letters, *(a + b for a in string.ascii_lowercase for b in string.ascii_lowercase)]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *stems, *(f"##{s}" for s in stems)]
    BertTokenizer(vocab={piece: number for number, piece in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=3, num_attention_heads=2, intermediate_size=64
    )
    BertModel(config, add_pooling_layer=False).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def kpe(capsys):
    """Run the command in this process: kpe("extract", path) -> (exit status, standard output, standard error)."""
    from kpe_core.cli import main

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def run_coroutine():
    """Like ``asyncio.run``, which refuses a thread where the browser tests have left an event loop running."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda coroutine: thread.submit(asyncio.run, coroutine).result()


@pytest.fixture
def workspace(tmp_path):
    from kpe_core.workspace.store import Workspace

    return Workspace(tmp_path / "workspace")


def trained_tokenizer(model, splitter, trainer):
    from tokenizers import Tokenizer

    from kpe_core.documents.corpora.named import load_named

    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = splitter
    tokenizer.train_from_iterator([document.full_text for document in load_named("demo")], trainer)
    return tokenizer


@pytest.fixture(scope="session")
def tiny_decoder(tmp_path_factory):
    """The folder of a 2-layer GPT-2, 32 wide."""
    import torch
    from tokenizers import models, pre_tokenizers, trainers
    from transformers import GPT2Config, GPT2Model, PreTrainedTokenizerFast

    folder, splitter = tmp_path_factory.mktemp("tiny-decoder"), pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=900, special_tokens=["<|endoftext|>"], initial_alphabet=splitter.alphabet()
    )
    tokenizer = trained_tokenizer(models.BPE(), splitter, trainer)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<|endoftext|>").save_pretrained(folder)
    torch.manual_seed(0)
    config = GPT2Config(
        vocab_size=900, n_embd=32, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0, initializer_range=0.2
    )
    GPT2Model(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    """The folder of a 2-layer T5, 32 wide, whose tokenizer marks spaces as SentencePiece does."""
    import torch
    from tokenizers import models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

    folder = tmp_path_factory.mktemp("tiny-t5")
    splitter = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    trainer = trainers.UnigramTrainer(
        vocab_size=700, special_tokens=["<pad>", "</s>", "<unk>"], unk_token="<unk>", initial_alphabet=list("()")
    )
    tokenizer = trained_tokenizer(models.Unigram(), splitter, trainer)
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    torch.manual_seed(0)
    config = T5Config(vocab_size=900, d_model=32, d_kv=16, d_ff=64, num_layers=2, num_heads=2, decoder_start_token_id=0)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)
