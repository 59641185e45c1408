"""The two papers' figures as printed, in percent. JointGL's own rows are in ``kpe_core.probing.layer_paper``."""

Figures = tuple[float, ...]

LAYER_PAPER_CORPORA = ("duc2001", "inspec", "semeval2010")
# Table 1 of the layer paper, F1@5, 10 and 15. A row is named by our method where we have one.
LAYER_PAPER: dict[str, tuple[Figures | None, ...]] = {
    "tfidf": ((9.21, 10.63, 11.06), (11.28, 13.88, 13.83), (2.81, 3.48, 3.91)),
    "yake": ((12.27, 14.37, 14.76), (18.08, 19.62, 20.11), (11.76, 14.4, 15.19)),
    "textrank": ((11.80, 18.28, 20.22), (27.04, 25.08, 36.65), (3.80, 5.38, 7.65)),
    "singlerank": ((20.43, 25.59, 25.70), (27.79, 34.46, 36.05), (5.90, 9.02, 10.58)),
    "topicrank": ((21.56, 23.12, 20.87), (25.38, 28.46, 29.49), (12.12, 12.90, 13.54)),
    "positionrank": ((23.35, 28.57, 28.60), (28.12, 32.87, 33.32), (9.84, 13.34, 14.33)),
    "multipartiterank": ((23.20, 25.00, 25.24), (25.96, 29.57, 30.85), (12.13, 13.79, 14.92)),
    "EmbedRank, doc2vec": ((24.02, 28.12, 28.82), (31.51, 37.94, 37.96), (3.02, 5.08, 7.23)),
    "embedrank": ((27.16, 31.85, 31.52), (29.88, 37.09, 38.40), (5.40, 8.91, 10.06)),
    "sifrank": ((24.27, 27.43, 27.86), (29.11, 38.80, 39.59), None),
    "sifrank-plus": ((30.88, 33.37, 32.24), (28.49, 36.77, 38.82), None),
    "keygames": ((24.42, 28.28, 29.77), (32.12, 40.48, 40.94), (11.93, 14.35, 14.62)),
    "attentionrank": (None, (24.45, 32.15, 34.49), (11.39, 15.12, 16.66)),
    "mderank": ((23.31, 26.65, 26.42), (27.85, 34.36, 36.40), (13.05, 18.27, 20.35)),
}

# Later methods, likewise, each with where its figures were published.
SINCE: dict[str, tuple[str, tuple[Figures | None, ...]]] = {
    "promptrank": ("its README", ((27.39, 31.59, 31.01), (31.73, 37.88, 38.17), (17.24, 20.66, 21.35))),
    "samrank": (
        "a third party's rerun, its head chosen on the test set",
        (None, (33.96, 39.35, 39.74), (16.10, 19.08, 19.20)),
    ),
    "attention-seeker": ("its notebooks", (None, (35.49, 40.14, 39.22), (19.00, 23.07, 23.81))),
    "unsupervised": ("", (None, None, None)),
}

HYPERMATCH_CORPORA = ("inspec", "krapivin", "nus", "semeval2010-abstracts", "kp20k-1k")
# Table 3 of the HyperMatch paper, F1@5 and 10. Its last column is all of KP20k's test set.
HYPERMATCH_PAPER: dict[str, tuple[Figures, ...]] = {
    "tfidf": ((22.3, 30.4), (11.3, 14.3), (13.9, 18.1), (12.0, 18.4), (10.5, 13.0)),
    "textrank": ((22.9, 27.5), (17.2, 14.7), (19.5, 19.0), (17.2, 18.1), (18.0, 15.0)),
    "RoBERTa-Ranking-KPE": ((28.1, 29.1), (29.9, 23.7), (44.6, 37.7), (35.4, 32.6), (41.4, 34.2)),
    "hypermatch": ((30.4, 32.2), (32.8, 26.3), (45.8, 41.3), (35.7, 36.8), (41.6, 34.3)),
}

# Its Table 2, on OpenKP: precision, recall and F1, each at 1, 3 and 5.
OPENKP: dict[str, Figures] = {
    "TF-IDF": (28.3, 18.4, 13.7, 15.0, 28.4, 34.7, 19.6, 22.3, 19.6),
    "TextRank": (7.7, 6.2, 5.5, 4.1, 9.8, 14.2, 5.4, 7.6, 7.9),
    "BERT-Chunking-KPE": (51.1, 30.6, 22.5, 27.1, 46.4, 55.8, 34.0, 35.6, 31.1),
    "SpanBERT-Chunking-KPE": (52.3, 32.1, 23.5, 27.8, 48.6, 58.1, 34.8, 37.2, 32.4),
    "RoBERTa-Chunking-KPE": (53.3, 32.2, 23.5, 28.3, 48.6, 58.1, 35.5, 37.3, 32.4),
    "BERT-Ranking-KPE": (51.3, 32.3, 23.5, 27.3, 48.9, 58.2, 34.2, 37.4, 32.5),
    "SpanBERT-Ranking-KPE": (53.0, 32.7, 24.0, 28.4, 49.7, 59.3, 35.5, 38.0, 33.1),
    "RoBERTa-Ranking-KPE": (53.8, 33.7, 24.4, 29.0, 50.9, 60.4, 36.1, 39.0, 33.7),
    "HyperMatch": (54.7, 33.9, 24.7, 29.5, 51.5, 61.2, 36.4, 39.4, 33.7),
}

# Its Table 4, with the two RoBERTa baselines of Table 2: F1@1, 3 and 5 on OpenKP.
ABLATIONS: dict[str, Figures] = {
    "HyperMatch": OPENKP["HyperMatch"][6:],
    "EuclideanMatch": (36.1, 38.5, 33.4),
    "HyperMatch w/o Relevance": (36.1, 38.9, 33.6),
    "HyperMatch w/o AML": (36.3, 38.7, 33.5),
    "Ranking-KPE": OPENKP["RoBERTa-Ranking-KPE"][6:],
    "Chunking-KPE": OPENKP["RoBERTa-Chunking-KPE"][6:],
}
