import pytest

from outsample.data.documents import read_documents, sentences_of
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.errors import InputError


def test_a_first_document_is_never_lost_as_the_column_s_name(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("The pump leaks oil again.\nThe parcel never came.\n")
    with pytest.raises(InputError, match="may be a document"):
        read_documents(path, None, AS_FOUND)
    assert len(read_documents(path, None, ReadOptions(header=0)).texts) == 2
    assert len(read_documents(path, None, ReadOptions(header=1)).texts) == 1


@pytest.mark.parametrize(
    ("source", "problem"), [("The pump leaks.", "a file's name"), ([], "no rows")]
)
def test_a_bare_string_or_an_empty_list_is_refused_as_that(source, problem):
    with pytest.raises(InputError, match=problem):
        read_documents(source, None, AS_FOUND)


def test_an_initialism_that_opens_a_sentence_does_not_end_it():
    text = "Talks failed.\n  The U.S.\nHas said so. They sell oil to the U.S. It pays."
    assert sentences_of(text) == [
        "Talks failed.",
        "The U.S.\nHas said so.",
        "They sell oil to the U.S.",
        "It pays.",
    ]
