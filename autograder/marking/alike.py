"""Order answers so that like ones lie next to each other, and get like marks."""

import re
from collections import Counter

import numpy as np

PASTED_PICTURE = re.compile(r"data:image/[^)]*")
WORDS_COMPARED = 2000
IN_EVERY_ANSWER = 0.01  # a faint weight, by which answers with no words are like each other


def alike_together(texts: list[str]) -> list[int]:
    """Positions in `texts`: from the first, each time on to the likest of those that are left."""
    if not texts:
        return []
    by_word = np.ascontiguousarray(_profiles(texts).T)
    order = [0]
    is_placed = np.zeros(len(texts), dtype=bool)
    while len(order) < len(texts):
        last = order[-1]
        is_placed[last] = True
        its_words = by_word[by_word[:, last] > 0]  # the others add nothing to any likeness
        likeness = its_words[:, last] @ its_words
        likeness[is_placed] = -1
        order.append(int(likeness.argmax()))
    return order


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", PASTED_PICTURE.sub("", text).casefold()))


def _profiles(texts: list[str]) -> np.ndarray:
    """A row of length 1 for each text, of the words that it has. A rarer word weighs more."""
    words = [_words_in(text) for text in texts]
    texts_with: Counter[str] = Counter()
    for used in words:
        texts_with.update(sorted(used))  # sorted, so that ties fall alike in every run
    commonest = [word for word, _ in texts_with.most_common(WORDS_COMPARED)]
    columns = {word: column for column, word in enumerate(commonest)}
    profiles = np.zeros((len(texts), len(columns) + 1), dtype=np.float32)
    profiles[:, -1] = IN_EVERY_ANSWER
    for row, used in zip(profiles, words, strict=True):
        for word in used & columns.keys():
            row[columns[word]] = np.log(1 + len(texts) / texts_with[word])
    return profiles / np.linalg.norm(profiles, axis=1, keepdims=True)
