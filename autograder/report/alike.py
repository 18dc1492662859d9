"""Find pairs of near-identical written answers, and of near-identical code in a whole notebook.

A text is cut into phrases, which are runs of a few words. A light edit spoils only the phrases
that it touches. The handout's phrases are left out, and so is evidence that many students share.
"""

import builtins
import itertools
import keyword
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

WORDS_IN_A_PHRASE, TOKENS_IN_A_PHRASE = 3, 6
A_FEW, A_CROWD = 4, 30  # students. A phrase that only a few have is rare, and a crowd's is not
# Written answers: the rare phrases that two must share, and their share of the shorter answer's.
FEWEST_PHRASES, LEAST_SHARE_OF_PROSE = 15, 0.45
# Notebooks: the share of all their code, and the rare phrases that are evidence by themselves.
LEAST_SHARE_OF_CODE, MANY_PHRASES = 0.7, 80
ODDS_AGAINST_CHANCE = 100  # that some pair in the class agrees so far, if exercises are independent
NEAREST_LOOKED_AT = 5  # for each student

PICTURE = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\d+(?:\.\d+)?|[^\W\d_\u0e00-\u0eff\u3040-\u9fff]+")
COMMENT_OR_DOCSTRING = re.compile(r"""(?s)\"{3}.*?\"{3}|'{3}.*?'{3}|#[^\n]*""")
TOKEN = re.compile(r"\.?[^\W\d]\w*|[\d.]+|\*\*|\S")
PYTHONS_OWN = {*keyword.kwlist, *dir(builtins)}

Phrases = set[tuple[str, ...]]
Texts = dict[str, dict[str, str]]  # by the item's key, and then by student


@dataclass
class Pair:
    students: tuple[str, str]
    written: dict[str, float] = field(default_factory=dict)  # the share that is alike, by item
    code: float = 0.0  # the same for all their code, if that is near-identical

    @property
    def weight(self) -> float:
        return self.code + sum(self.written.values())


def alike_pairs(written: Texts, code: Texts, handout: Iterable[str]) -> list[Pair]:
    """The most alike first."""
    handout = list(handout)
    pairs: dict[tuple[str, str], Pair] = {}
    for key, answers in _own_phrases(written, handout, _prose_phrases).items():
        for students, share in _alike_prose(answers):
            pairs.setdefault(students, Pair(students)).written[key] = share
    for students, share in _alike_code(_own_phrases(code, handout, _code_phrases)):
        pairs.setdefault(students, Pair(students)).code = share
    return sorted(pairs.values(), key=lambda pair: (-pair.weight, pair.students))


def _runs(words: list[str], length: int) -> Phrases:
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}


def _prose_phrases(text: str) -> Phrases:
    """In a script with no spaces, each character is a word."""
    text = unicodedata.normalize("NFKC", PICTURE.sub("", text)).casefold()
    return _runs(WORD.findall(text), WORDS_IN_A_PHRASE)


def _code_phrases(code: str) -> Phrases:
    """Every name that a student could have chosen reads the same."""
    tokens = []
    for token in TOKEN.findall(COMMENT_OR_DOCSTRING.sub("", code)):
        is_chosen = token.isidentifier() and token not in PYTHONS_OWN
        tokens.append("name" if is_chosen else token)
    return _runs(tokens, TOKENS_IN_A_PHRASE)


def _own_phrases(
    texts: Texts, handout: list[str], phrases_of: Callable[[str], Phrases]
) -> dict[str, dict[str, Phrases]]:
    given: Phrases = set().union(*map(phrases_of, handout))
    own = {}
    for key, answers in texts.items():
        by_text = {text: phrases_of(text) - given for text in set(answers.values())}
        own[key] = {student: by_text[text] for student, text in answers.items()}
    return own


def _holders(answers: dict[str, Phrases]) -> Counter[tuple[str, ...]]:
    """For each set of students, the number of phrases that just they have."""
    holders = defaultdict(list)
    for student in sorted(answers):
        for phrase in answers[student]:
            holders[phrase].append(student)
    return Counter(tuple(students) for students in holders.values())


def _rare_phrases(
    answers: dict[str, Phrases], most_holders: int
) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    """How many each student has, and how many each pair shares."""
    held, shared = Counter[str](), Counter[tuple[str, str]]()
    for students, count in _holders(answers).items():
        if len(students) <= most_holders:
            held.update(dict.fromkeys(students, count))
            shared.update(dict.fromkeys(itertools.combinations(students, 2), count))
    return held, shared


def _alike_prose(answers: dict[str, Phrases]) -> Iterator[tuple[tuple[str, str], float]]:
    a_fifth = len(answers) // 5
    held, shared = _rare_phrases(answers, min(max(a_fifth, A_FEW), A_CROWD))
    for (one, other), count in shared.items():
        share = count / min(held[one], held[other])
        if count >= FEWEST_PHRASES and share >= LEAST_SHARE_OF_PROSE:
            yield (one, other), share


def _alike_code(code: dict[str, dict[str, Phrases]]) -> Iterator[tuple[tuple[str, str], float]]:
    """Right code converges, so likeness is not enough: it must also be unlikely by chance."""
    shared = Counter[tuple[str, str]]()
    for answers in code.values():
        shared.update(_rare_phrases(answers, A_FEW)[1])
    unlikely = {students for students, count in shared.items() if count >= MANY_PHRASES}
    for one, other in unlikely | _same_choices(code):
        in_both = in_each = 0
        for answers in code.values():
            first, second = answers.get(one, set()), answers.get(other, set())
            in_both += 2 * len(first & second)
            in_each += len(first) + len(second)
        if in_both >= LEAST_SHARE_OF_CODE * in_each:
            yield (one, other), in_both / in_each


def _same_choices(code: dict[str, dict[str, Phrases]]) -> set[tuple[str, str]]:
    """Pairs who took the same uncommon way through one exercise after another."""
    students = sorted(set().union(*code.values()))
    place, size = {student: i for i, student in enumerate(students)}, len(students)
    surprise = np.zeros((size, size), np.float32)  # minus the log of the chance of agreeing so
    for answers in code.values():
        of_rarest = np.zeros_like(surprise)
        for holders in sorted(_holders(answers), key=len, reverse=True):
            if 2 <= len(holders) <= max(len(answers) // 4, A_FEW):
                places = [place[student] for student in holders]
                of_rarest[np.ix_(places, places)] = math.log(len(answers) / len(holders))
        surprise += of_rarest
    np.fill_diagonal(surprise, 0)
    needed = math.log(ODDS_AGAINST_CHANCE * max(math.comb(size, 2), 1))
    pairs = set()
    for i, row in enumerate(surprise):
        for j in np.argsort(row)[-NEAREST_LOOKED_AT:]:
            if row[j] >= needed:
                pairs.add((students[min(i, j)], students[max(i, j)]))
    return pairs
