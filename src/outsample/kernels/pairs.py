"""Counting the rightly ordered pairs of two classes, which is all that AUC needs.

Sorting each class's scores is several times faster than sorting rows by score, since NumPy sorts
plain values with vector instructions. These two passes go before and after that.
"""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel

BLOCK = 8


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
    twice, below, not_above = 0, 0, 0
    for score in positives:
        # Counting a block of comparisons avoids a branch for each, which cannot be predicted.
        passed = BLOCK
        while passed == BLOCK and below + BLOCK <= len(negatives):
            passed = 0
            for ahead in range(BLOCK):
                passed += negatives[np.uintp(below + ahead)] < score
            below += passed
        while passed == BLOCK and below < len(negatives) and negatives[below] < score:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(negatives) and negatives[not_above] == score:
            not_above += 1
        twice += below + not_above
    return twice / 2
