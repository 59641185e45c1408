"""A noisy text gives the phrases of the clean one, a clean text is left alone, and spans always fit."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpe_core.documents.document import Document
from kpe_core.text.detection import language_of
from kpe_core.text.omissions import omissions_sentence
from kpe_core.text.words import split_words, words_of


def runs(words):
    """The stretches within which phrases are sought, without bare numbers."""
    found = []
    for index, surface in enumerate(words.surfaces):
        if words.in_phrase[index] and any(map(str.isalpha, surface)):
            if not words.continues[index] or not found:
                found.append([])
            found[-1].append(surface)
    return " | ".join(map(" ".join, found))


PROSE = "Kelp forests shelter young fish."
KEPT = "Kelp forests shelter young fish"
NOISY = {
    "Excel's line ends": ("Sea view_x000D_\nPool_x000a_Spa", "Sea view | Pool | Spa"),
    "written-out line ends": (r"Good soup.\nSlow service\n\nnice caf\u00e9", "Good soup | Slow service | nice café"),
    "decoded as Windows-1252": ("The cafÃ© sells â€œcrÃ¨meâ€ daily", "The café sells | crème | daily"),
    "decoded twice": ("Sjögren syndrome".encode().decode("cp1252").encode().decode("cp1252"), "Sjögren syndrome"),
    "decoded on a Mac": ("Parkinson‚Äôs disease", "Parkinson ’s disease"),
    "entities": ("Caf&eacute; R&amp;amp;D &#946;-cells&nbsp;die", "Café R&D β-cells die"),
    "escaped tags": ("&lt;p&gt;Wild &lt;i&gt;Salmo trutta&lt;/i&gt;&lt;/p&gt;", "Wild Salmo trutta"),
    "tags": ('<p class="a">Raised CO<inf>2</inf> levels<br>Hot <a href="/x">days</a>', "Raised CO2 levels | Hot days"),
    "unseen tags": ("Rate <mml:math><mml:mi>beta</mml:mi></mml:math> fell<style>p {top: 0}</style>", "Rate | fell"),
    "raised by a tag": ("Insulin resistance<sup>3,4</sup> in 5 km<sup>2</sup>", "Insulin resistance | in"),
    "LaTeX commands": (
        r"\section{Graphs} We use {\em deep} \textsc{Bayes}~nets \citep[p.~3]{kim19} on 5\% of \mytool{trees}",
        "Graphs | We use deep Bayes nets | on | of trees",
    ),
    "maths": (
        r"The $k$-means cost \(\sum_i x_i\) of $\alpha$-helices and CO$_2$ \begin{align} \min_w f \end{align} falls",
        "The k-means cost | of α-helices and CO2 | falls",
    ),
    "a publisher's formula": (
        r"Salt\documentclass[12pt]{minimal} \setlength{\a}{-69pt} \begin{document}$$\end{document} cuts drag $$M_1$$",
        "Salt | cuts drag",
    ),
    "copyright of a journal": (f"{PROSE} © 2023 The Authors. Sea Record published by Acme LLC for the Union.", KEPT),
    "a title before labels": ("SPRINT: A trial\n\nDIAGNOSIS: Kelp. METHODS: Dives.", "SPRINT | A trial | Kelp | Dives"),
    "citations that count from one": ("Statins1 cut stroke2,3 and myopathy4", "Statins | cut stroke | and myopathy"),
    "undated citations": ("Kelp grows (OECD, 2019; Ng, n.d.; Li and Wang, in press)", "Kelp grows"),
    "references of a book": ("Kelp.\nBibliography\nOrtiz, Maria. Cold Seas. Oxford: Oxford UP, 2019.", "Kelp"),
    "funders": ("Kelp grows. FUNDING: Acme Trust and the Lund Foundation.", "Kelp grows"),
    "a database's notice": (
        f"{PROSE} [ABSTRACT FROM AUTHOR] Copyright of Sea Notes is the property of Acme B.V. and its content may not "
        "be copied or emailed to multiple sites without the copyright holder's express written permission. However, "
        "users may print, download, or email articles for individual use. This abstract may be abridged.",
        KEPT,
    ),
    "a licence": (
        f"{PROSE} Published by Acme Ltd. This is an open access article under the CC BY license (http://a.org/by/4.0).",
        KEPT,
    ),
    "interests": (f"{PROSE} The authors declare no conflict of interest.", KEPT),
    "signature": ("Kelp grows.\n\n-- \nJo Park\nHead of Diving, Acme", "Kelp grows"),
    "letters": (r"\AA ngstr\"om \textit {units} at 5Â Â°C", "Ångström units at"),
    "accents": (r"Erd\H{o}s, G{\"o}del, Fran\c cois, na\"\i ve {B}ayes", "Erdős | Gödel | François | naïve Bayes"),
    "ligatures by code": ("e(cid:27)ect of (cid:28)sh on (cid:3)oods (cid:88) here", "effect of fish on floods | here"),
    "ligatures by stray character": ("a signi\x0ccant e\ufffdect on ﬁ elds", "a significant effect on fields"),
    "ligatures set apart": ("arti fi cial fi elds", "artificial fields"),
    "ligatures left blank": ("on the e cient classi cation", "on the efficient classification"),
    "line numbers at the right": (
        "Kelp forests grow in cold water along most of the rocky 101\ncoasts of the world and shelter "
        "many kinds of young "
        "102\nfish from the seals that hunt them in the shallow 103\nbays where sea urchins have not yet "
        "eaten the 104\n"
        "holdfasts that anchor each plant to the rough sea 105\nfloor",
        "Kelp forests grow in cold water along most of the rocky coasts of the world and shelter many kinds of young "
        "fish from the seals that hunt them in the shallow bays where sea urchins have not yet eaten the "
        "holdfasts that "
        "anchor each plant to the rough sea floor",
    ),
    "spaced headings": (f"a b s t r a c t\n{PROSE}\nK E L P  B E D S\n", f"{KEPT} | KELP BEDS"),
    "labels": ("Purpose – Kelp grows. Design/methodology/approach – We dived.", "Kelp grows | We dived"),
    "labels without a mark": (
        "Background Kelp grows. Methods We dived. Results It grew.",
        "Kelp grows | We dived | It grew",
    ),
    "unknown labels": ("AIM: Kelp. DIVE SITES: Two bays. RESULTS: Growth.", "Kelp | Two bays | Growth"),
    "glued labels": ("ObjectiveTo count kelp.Materials and methodsDivers went.", "To count kelp | Divers went"),
    "headings": (f"Kelp\n\n1. Introduction\n{PROSE}\n\n2 Methods\nWe dived.", f"Kelp | {KEPT} | We dived"),
    "references by author": (
        f"{PROSE}\n\nWORKS CITED\nOrtiz, M. (2019). Cold seas. Marine Letters, 4, 1-9.\n\nWorld Bank. "
        "2020. Fisheries.\n"
        "Washington: Bank Press.\n\nAppendix A\nDive logs",
        f"{KEPT} | Appendix A | Dive logs",
    ),
    "references without a heading": (
        f"{PROSE}\n"
        + "".join(f"[{n}] A. B. Ortiz and C. Lund, Cold seas, Marine Letters, 201{n}.\n" for n in (1, 2, 3)),
        KEPT,
    ),
    "references in the line": (f"{PROSE} References: 1. Ortiz M, Lund C. Cold seas. Mar Lett. 2019;4:1.", KEPT),
    "authors and addresses": (
        "Cold Seas and\nKelp Forests\nMaria Ortiz1,*, Carl van Lund2 and J. Smith1\n1 Department of "
        "Biology, University of "
        f"Bergen,\nBergen, Norway\n2 Ocean Institute, Lisbon\n*Corresponding author: m@example.org\nAbstract\n{PROSE}",
        f"Cold Seas and | Kelp Forests | {KEPT}",
    ),
    "copyright first": (f"© 2018, Springer-Verlag GmbH, part of Springer Nature. {PROSE}", KEPT),
    "copyright glued": (f"© 2016 Elsevier B.V.{PROSE}", KEPT),
    "copyright last": (f"{PROSE} (C) 2011 Wiley Periodicals, Inc. All rights reserved.", KEPT),
    "copyright without a stop": (
        f"{PROSE} Copyright © The Author(s) 2020, under exclusive licence to Acme Press",
        KEPT,
    ),
    "funding": (
        f"{PROSE} This work was supported by the U.S. Ocean Fund (No. 12). Seals hunt.",
        f"{KEPT} | Seals hunt",
    ),
    "thanks": (f"{PROSE} {PROSE}\n\nAcknowledgements\nWe thank Ana Ruiz.\n\nSeals", f"{KEPT} | {KEPT} | Seals"),
    "raised numbers": ("COVID-19¹² harms lungs,³⁻⁵ and DNA⁶", "COVID-19 | harms lungs | and DNA"),
    "flattened numbers": (
        "Smoking12 and obesity13,14 raise TP53 damage.15",
        "Smoking | and obesity | raise TP53 damage",
    ),
    "cited authors": (
        "Trust grows (e.g., van der Berg & O'Neil 2019a, p. 4; Müller, Li, & Ross, 2020), as Putnam (2000) argued",
        "Trust grows | e.g. | p | as | argued",
    ),
    "cited by others": ("Kelp, as Ortiz et al. [3] and Lund and colleagues saw", "Kelp | as | and | saw"),
    "figures and units": ("Doses (Figs. 2a; Supplementary Table S1) of 5mg or 2 µg/mL (OR = 1.2)", "Doses | of | or"),
    "mail": (
        f"From: Ana <a@example.org>\nDate: 3 May\nSubject: Re: Kelp\n\nDear Dr. Lund,\n\n{PROSE}\n\nMany "
        "thanks,\nAna Ruiz\n"
        "Senior Diver | Acme Ltd\n\nThis email and any attachments are confidential.\nDelete it if in doubt.\n\n"
        "On Tue, 2 May 2023 at 10:02, Carl Lund wrote:\n> Seals hunt.",
        f"Kelp | {KEPT} | Seals hunt",
    ),
    "a reply's subject": ("RE: FW: Boiler repair", "Boiler repair"),
    "named speakers": (
        "[00:01] Ana Ruiz: Kelp grows.\n[00:05] Carl: (laughs) Why?\n[00:09] Ana Ruiz: Cold water.",
        "Kelp grows | Why | Cold water",
    ),
    "speakers above their words": ("Speaker 1  0:03\nKelp grows.\n\nInterviewer: Why?", "Kelp grows | Why"),
    "subtitles": ("WEBVTT\n\n00:01.000 --> 00:03.000\nKelp grows [upbeat music]", "Kelp grows"),
    "fillers": ("Erm, kelp is, like, uh-huh, growing", "kelp is | growing"),
    "handles": ("RT @sea_news: kelp grows via @DiveClub", "kelp grows"),
    "list": (
        "Roof repairs and gutters\nKitchen fitting service\nLoft insulation advice\nGarden wall building",
        "Roof repairs and gutters | Kitchen fitting service | Loft insulation advice | Garden wall building",
    ),
}
CLEAN = [
    r"Open C:\new\table.txt and match \d+ or \w in a List<String>; the <div> element has {braces}.",
    "It costs $5 to $10, or US$3 and 4$ at most; set $HOME and $PATH. AT&T; Q&A; a < b and c > d.",
    "Areas in km² and m³, R² and χ², Ca²⁺ and ¹³C, 10⁶ cells, an inch².",
    "Cr(VI), CD8+ T cells, Ca2+, 9/11, P. falciparum, 5G and 3D, COVID-19 M protein, 5,000 U.S. troops.",
    "We knocked out claudin1, beclin1 and notch3 with python3, word2vec, sha256 and base64.",
    "Log in as user1, user2 or user3. Merge list1 and list2 into table3 with model.AbstractNode.",
    "We paid $ 5 for the file a_b and then we had to pay much more than $ for it.",
    "Design: a history\n\nAbstract Expressionism was new. Results were mixed. Background radiation is low.",
    "BACKGROUND RADIATION IN HOMES\n\nThe ResultsView class and MethodsX are fine. Choose A B C D or E.",
    "Copyright law changed. Matlab© was used. This study was supported by interviews with nurses.",
    "Funding\n\nFunding for schools fell.\n\nReferences\nAsk a former landlord for one.\n\nReferences required.",
    "Jaws (1975) and the Clean Air Act (1970) came first (March 2020), before Hurricane Katrina (2005) struck.",
    "Section 230 protects sites. The periodic table has 118 elements.",
    "Study 1 tested memory in many young adults at a college. Study 2 tested older adults at home instead. "
    "Study 3 tested children in two primary schools in town. Study 4 tested all of them again a year later. "
    "Study 5 pooled them.",
    "Top schools\nHarvard University\nStanford University\nImperial College London",
    "Soup\nServes: four\nTime: an hour\nThanks to the stock, it is rich.\nBest served hot",
    "Add an @Override annotation. Precision@10 rose. Um Kulthum sang. Não é um café: SÃO PAULO, à côté.",
    "机器学习是人工智能的一个分支。Привет, мир. [CLS] <s> hello </s>",
]


@pytest.mark.parametrize("kind", NOISY)
def test_noise_is_in_no_phrase(kind):
    text, expected = NOISY[kind]
    assert runs(words_of(Document(text=text))) == expected


@pytest.mark.parametrize("kind", [kind for kind, (text, _) in NOISY.items() if "\n" in text and "_x" not in text])
def test_windows_line_ends_change_nothing(kind):
    text, expected = NOISY[kind]
    assert runs(words_of(Document(text=text.replace("\n", "\r\n")))) == expected


@pytest.mark.parametrize("text", CLEAN)
def test_clean_text_is_left_alone(text):
    document = Document(text=text)
    assert words_of(document) == split_words(text, language_of(document))


LOOKALIKES = [json.loads(line) for line in Path(__file__).with_name("prose.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", LOOKALIKES, ids=lambda case: case["must_stay"][0])
def test_content_that_looks_like_boilerplate_stays(case):
    words = words_of(Document(text=case["text"]))
    kept = list(words.text)
    for start, end in words.left_out:
        kept[start:end] = "#" * (end - start)
    for content in case["must_stay"]:
        assert "".join(kept).count(content) == case["text"].count(content) > 0


def test_the_user_is_told_what_was_left_out():
    words = words_of(Document(text=f"{PROSE} Seals hunt (Ortiz et al. 2020). © 2021 Acme Press. All rights reserved."))
    assert [(words.text[start:end], kind) for start, end, kind in words.omissions] == [
        ("Ortiz et al. 2020", "citations"),
        ("© 2021 Acme Press. All rights reserved.", "copyright and funding notices"),
    ]
    assert omissions_sentence(words).startswith("Left out of the ranking: copyright and funding notices; citations (")
    assert omissions_sentence(words_of(Document(text=PROSE))) is None


def test_spans_count_in_the_text_as_given():
    document = Document(title="<b>Caf&eacute;</b> life", text='Schr\\"odinger met CD8<sup>+</sup> cells (Lee, 2020).')
    words = words_of(document)
    given = [document.full_text[start:end] for start, end in words.spans]
    assert given[:7] == ["Caf&eacute;", "life", 'Schr\\"odinger', "met", "CD8", "<sup>+", "cells"]
    assert words.phrase(4, 7) == "CD8+ cells"
    assert [words.text[start:end] for start, end in words.left_out] == ["<b>", "</b>", "<sup>", "</sup>", "Lee, 2020"]


def test_keep_all_ranks_the_text_as_it_stands():
    text = "METHODS: <i>Kelp</i> (Lee, 2020). RESULTS: none."
    assert words_of(Document(text=text, keep_all=True)) == split_words(text) != words_of(Document(text=text))


PIECES = sorted({text[start : start + 14] for text, _ in NOISY.values() for start in range(0, len(text), 7)})


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from([text for text, _ in NOISY.values()]), max_size=8))
def test_spans_fit_any_shuffle_of_noise(pieces):
    text = "".join(pieces)
    words = words_of(Document(text=text))
    for spans in (words.spans, words.left_out):
        bounds = [0, *(bound for span in spans for bound in span), len(text)]
        assert bounds == sorted(bounds)
        assert all(start < end for start, end in spans)


@pytest.mark.parametrize("kind", NOISY)
def test_a_word_after_noise_has_its_place_in_the_given_text(kind):
    text = f"Barnacles\n\n{NOISY[kind][0]}\n\nWe saw that it was limpets"
    words = words_of(Document(text=text))
    assert (words.surfaces[0], words.spans[0]) == ("Barnacles", (0, 9))
    assert (words.surfaces[-1], words.spans[-1]) == ("limpets", (len(text) - 7, len(text)))
