"""Order answers so that like ones lie next to each other, and get like marks."""

import re
from collections import Counter

import numpy as np

PASTED_PICTURE = re.compile(r"data:image/[^)]*")
WORDS_COMPARED = 2000


def alike_together(texts: list[str]) -> list[int]:
    """Positions in `texts`: from the first, each time on to the likest of those that are left."""
    if not texts:
        return []
    profiles = _profiles(texts)
    likeness = profiles @ profiles.T
    order = [0]
    while len(order) < len(texts):
        likeness[:, order[-1]] = -1
        order.append(int(likeness[order[-1]].argmax()))
    return order


def _profiles(texts: list[str]) -> np.ndarray:
    """A row of length 1 for each text, of the words that it has. A rarer word weighs more."""
    words = [set(re.findall(r"\w+", PASTED_PICTURE.sub("", text).casefold())) for text in texts]
    users = Counter(word for used in words for word in sorted(used))
    columns = {word: i for i, (word, _) in enumerate(users.most_common(WORDS_COMPARED))}
    profiles = np.zeros((len(texts), len(columns) + 1), dtype=np.float32)
    profiles[:, -1] = 0.01  # so that answers with no words, such as photos, are like each other
    for row, used in zip(profiles, words, strict=True):
        for word in used & columns.keys():
            row[columns[word]] = np.log(1 + len(texts) / users[word])
    return profiles / np.linalg.norm(profiles, axis=1, keepdims=True)
