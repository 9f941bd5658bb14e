"""Counting the rightly ordered pairs of two classes, which is all that AUC needs.

Sorting each class's scores is several times faster than sorting rows by score, since NumPy sorts
plain values with vector instructions. These two passes go before and after that.
"""

from outsample.arrays import Array
from outsample.kernels.compiling import kernel


@kernel
def split_scores(positive: Array, scores: Array, split: Array) -> int:
    """Put the positives' scores first in `split`, and return how many there are."""
    front, back = 0, len(scores) - 1
    for row in range(len(scores)):
        # Writing to both ends avoids a branch that cannot be predicted.
        split[front] = scores[row]
        split[back] = scores[row]
        front += positive[row]
        back -= 1 - positive[row]
    return front


@kernel
def ordered_pairs(positives: Array, negatives: Array) -> float:
    """In how many pairs the positive scores higher, a tie counting half. Both are sorted."""
    twice = 0
    i, j = 0, 0
    while i < len(positives) and j < len(negatives):
        score = positives[i]
        if score == negatives[j]:
            below = j
            while j < len(negatives) and negatives[j] == score:
                j += 1
            while i < len(positives) and positives[i] == score:
                twice += below + j
                i += 1
        else:
            lower = score < negatives[j]
            twice += 2 * j * lower
            i += lower
            j += 1 - lower
    return twice / 2 + (len(positives) - i) * len(negatives)
