"""What a column's name suggests. Names are weak evidence, which the values must bear out."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


IDS = _words("id uid uuid key serial mrn")
COUNTERS = _words("index idx row unnamed")
NAMING = _words("no nr num number code name ref identifier study")
SUBJECTS = _words(
    "subject subj patient participant person user customer client student pupil child animal "
    "speaker respondent household family donor individual employee worker player firm company "
    "school cluster"
)
# New rows mostly come from the places, products and kinds that the table already has.
PLACES = _words(
    "country nation state province county region district city town municipality borough zone "
    "neighborhood neighbourhood zip zipcode postcode location site station store shop branch "
    "airport origin destination"
)
KINDS = _words(
    "product item brand make manufacturer model type category kind class genre species variety "
    "industry sector occupation job department team treatment condition"
)
PERIODS = _words("date year yr quarter month week day hour minute time period")
# An experiment or a series may take each value of these once, or once for each subject.
QUANTITIES = PERIODS | _words(
    "trend wave visit occasion session trial age dose concentration temp temperature pressure "
    "speed depth distance length height weight size score"
)


def words_in(name: str) -> set[str]:
    """The words of `PassengerId` or `patient_no`, in lower case."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    """Whether the name has one of these words, or its plural."""
    return any({word, word.removesuffix("s")} & vocabulary for word in words_in(name))


def names_subjects(name: str) -> bool:
    """`patient` and `patient_no` name a subject. `patient_weight` only says something of one."""
    words = words_in(name)
    if words & IDS or {word.removesuffix("id") for word in words if word.endswith("id")} & SUBJECTS:
        return True
    return bool(words & SUBJECTS) and words <= SUBJECTS | NAMING


def plainly_names_subjects(name: str) -> bool:
    """`patient_id` says whose id it is. `channel_id` may number the kinds of something."""
    return names_subjects(name) and bool({w.removesuffix("id") for w in words_in(name)} & SUBJECTS)


def names_context(name: str) -> bool:
    """Whether it names a place, a product or a kind, as `state`, `StoreID` and `storeid` do."""
    stems = {re.sub("(id|code|name)$", "", word) for word in words_in(name)}
    return bool(stems & (PLACES | KINDS))
