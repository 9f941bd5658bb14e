"""Which words topics are made of."""

from outsample.data.grams import count_single_words
from outsample.topic_models.vocabulary import Vocabulary


def words(texts):
    return {term.decode() for term in Vocabulary.of(count_single_words(texts)).terms}


def test_titles_lose_their_stop_words_but_not_other_short_ones():
    titles = ["The Art of War", "A War of the Roses", "A Knight's Art", "Rosemary's Baby"]
    assert words(titles) == {"art", "war"}


def test_long_documents_keep_every_word():
    text = "the price of oil rose for a third day as traders weighed new talks on supply"
    assert words([text, text]) == {*text.split()}
