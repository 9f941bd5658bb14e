"""Made-up documents."""

from pathlib import Path

import numpy as np

TICKETS = Path(__file__).parents[1] / "examples" / "tickets.csv"
LATIN = "bdfgklmnprst", "aeiou"
DEVANAGARI = "कखगचजतदनपबमर", "ािीुो"  # the vowels are combining marks


def planted(documents, k, seed=0, script=LATIN):
    """Texts of 20 common words and 20 of their topic's own, each text's topic, and those words."""
    rng = np.random.default_rng(seed)
    syllables = [consonant + vowel for consonant in script[0] for vowel in script[1]]
    words = rng.permutation([a + b for a in syllables for b in syllables])[: 30 * (k + 1)]
    common, *own = words.reshape(k + 1, 30)
    labels = rng.integers(k, size=documents)
    texts = [" ".join([*rng.choice(common, 20), *rng.choice(own[t], 20)]) for t in labels]
    return texts, labels, own
