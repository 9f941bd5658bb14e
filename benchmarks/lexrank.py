"""sumy's LexRank, the peer of `sentences`."""

import re

from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.summarizers.lex_rank import LexRankSummarizer


class Tokenizer:
    """sumy's own needs a download."""

    language = "english"
    to_words = staticmethod(re.compile(r"\w+").findall)


def by_sumy(texts, n, sentences_of):
    def document(text):
        return ObjectDocumentModel(
            [Paragraph([Sentence(s, Tokenizer) for s in sentences_of(text)])]
        )

    return [[*map(str, LexRankSummarizer()(document(text), n))] for text in texts]
