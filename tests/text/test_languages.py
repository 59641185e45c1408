"""Words, lemmas and detection in languages other than English."""

import pytest

from kpe_core import Extractor, KpeError
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.evaluation.protocols import Gold
from kpe_core.text.detection import language_of, with_languages
from kpe_core.text.keys import phrase_key
from kpe_core.text.languages import code_of, language
from kpe_core.text.words import split_words
from kpe_core.ui.examples import example_text

DANISH = "Vindmøller på havet leverer en stor del af landets strøm, og regeringen vil have flere af dem i Nordsøen."


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("fr", "L'énergie d’aujourd'hui", "L'|énergie|d’|aujourd'hui"),
        ("it", "dell'acqua", "dell'|acqua"),
        ("tr", "İstanbul'da ulaşım", "İstanbul|'da|ulaşım"),
        ("de", "im 19. Jahrhundert.", "im|19.|Jahrhundert|."),
        ("he", 'צה"ל ובתי־ספר', 'צה"ל|ובתי־ספר'),
        ("hi", "किताबें हैं।", "किताबें|हैं|।"),
        ("fa", "کتاب\u200cها", "کتاب\u200cها"),
        ("vi", "ti\u0065\u0302\u0301ng", "tiếng"),
        ("zh", "基于BERT的深度学习。", "基于|BERT|的|深度|学习|。"),
        ("zh", "𠮷野家的研究", "𠮷|野家|的|研究"),
        ("ja", "機械学習のエンジニア", "機械|学習|の|エンジニア"),
        ("ko", "폭염이 민주주의 전문가 건강에서", "폭염|이|민주주의|전문가|건강|에서"),
        ("th", "ภาษาไทยง่าย", "ภาษา|ไทย|ง่าย"),
    ],
)
def test_words_are_cut_at_their_edges(code, text, words):
    found = split_words(text, language(code))
    assert found.surfaces == tuple(words.split("|"))
    assert "".join(text[start:end] for start, end in found.spans) == text.replace(" ", "")


@pytest.mark.parametrize(
    ("code", "text"),
    [("ar", "هل الماء نظيف؟ نعم"), ("hi", "पानी साफ़ है। हाँ"), ("zh", "他说「好。」走"), ("th", "น้ำสะอาด ใช่")],
)
def test_other_scripts_end_their_sentences(code, text):
    words = split_words(text, language(code))
    assert words.sentence_starts == (0, len(words) - 1)


def test_a_wrapped_chinese_phrase_gains_no_space():
    assert split_words("深度\n学习", language("zh")).phrase(0, 2) == "深度学习"


@pytest.mark.parametrize(
    ("code", "one", "other"),
    [
        ("fr", "énergies renouvelables", "ÉNERGIE RENOUVELABLE"),
        ("de", "STRASSE", "Straßen"),
        ("tr", "ışıkları", "IŞIK"),
        ("tr", "İLİŞKİLER", "ilişki"),
        ("ru", "нейронных сетей", "Нейронная сеть"),
        ("ru", "учёные", "ученый"),
        ("ar", "الكِتَابُ", "كتاب"),
        ("ar", "والمدرسة", "مدرسة"),
    ],
)
def test_the_forms_of_a_phrase_have_one_key(code, one, other):
    assert phrase_key(one, language(code)) == phrase_key(other, language(code))


@pytest.mark.parametrize(("code", "one", "other"), [("fr", "université", "univers"), ("tr", "sıra", "sira")])
def test_other_words_keep_apart(code, one, other):
    assert phrase_key(one, language(code)) != phrase_key(other, language(code))


def test_the_list_shows_the_dictionary_form_and_keeps_all_spans():
    text = "Без молока нет сыра. О молоке. Это молоко. Нет молока."
    found = Extractor("tfidf", language="ru").extract(text)
    assert (found[0].text, [text[a:b] for a, b in found[0].spans]) == (
        "молоко",
        ["молока", "молоке", "молоко", "молока"],
    )
    assert "no tagger for Russian" in found.warnings[0]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (example_text("French"), "fr"),
        (example_text("Chinese"), "zh"),
        (example_text("Arabic"), "ar"),
        (example_text("Law"), "en"),
        (DANISH, "da"),
        ("機械学習の研究", "ja"),
        ("Oryzias melastigma", "en"),
        ("In vitro propagation, de novo assembly, RNA-seq data", "en"),
        ("Pseudomonas aeruginosa quorum sensing inhibitors", "en"),
        ("Escherichia coli O157 versus Salmonella enterica", "en"),
        ("Quercus robur Fagus sylvatica Pinus sylvestris", "en"),
        ("El Niño La Niña climate variability", "en"),
        ("Analyse des structures sociales dans les villes", "fr"),
        ("12 + 7", "en"),
        ("", "en"),
    ],
    ids=lambda value: value[:12],
)
def test_a_text_s_language_is_detected(text, code):
    assert language_of(Document(text=text)).code == code


def test_a_short_text_takes_its_collection_s_language_and_a_clear_one_keeps_its_own():
    problem = Problem("row 2", "It is broken.")
    texts = ["Introduction", *example_text("French").split(". "), example_text("Law")[:400], "Transport"]
    first, *rest = (Document(text=text) for text in texts)
    found = list(with_languages([first, problem, *rest]))
    assert found.pop(1) is problem
    assert [own.text for own in found] == texts
    assert [own.language for own in found] == [*["fr"] * (len(texts) - 2), "en", "fr"]


def test_a_language_may_be_named_in_several_ways():
    assert list(map(code_of, ["FR", "pt-BR", "zh_Hans", "deu", " German ", "nb"])) == [
        "fr",
        "pt",
        "zh",
        "de",
        "de",
        "no",
    ]
    with pytest.raises(KpeError, match="no language 'Frnch'"):
        code_of("Frnch")


def test_phrases_are_matched_by_the_language_s_stemmer_and_chinese_by_characters():
    russian = Document(text="Обучение нейронных сетей", keyphrases=("нейронные сети",), language="ru")
    assert Gold.of(russian, "present").score(["нейронных сетей"], (1,))[2, 0] == 100
    assert not Gold.of(Document(text=russian.text, keyphrases=russian.keyphrases, language="en"), "present").keys
    assert Gold.of(Document(text="基于深度学习的方法", keyphrases=("深度学习", "图像")), "present").keys == {
        "深 度 学 习"
    }


def test_evaluate_names_the_stemmer(kpe, tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "Сети. О сетях.", "keyphrases": ["сеть"]}', encoding="utf-8")
    command = "evaluate", path, "--method", "tfidf", "--language", "ru", "--format", "json"
    assert '"stemmer": "Snowball Russian", "precision": {"5": 100.0' in kpe(*command)[1]
    assert '"stemmer": "Porter", "precision": {"5": 0.0' in kpe(*command, "--stemmer", "porter")[1]
