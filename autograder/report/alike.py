"""Find pairs of near-identical written answers, and of near-identical code in a whole notebook.

A text is cut into phrases, which are runs of a few words. A light edit spoils only the phrases
that it touches. The handout's phrases are left out, and so is evidence that many students share.
"""

import builtins
import functools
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
TEXTS_REMEMBERED = 256  # with their phrases, which take far more room than the text

PICTURE = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\d+(?:\.\d+)?|[^\W\d_\u0e00-\u0eff\u3040-\u9fff]+")
COMMENT_OR_DOCSTRING = re.compile(r"""(?s)\"{3}.*?\"{3}|'{3}.*?'{3}|#[^\n]*""")
TOKEN = re.compile(r"\.?[^\W\d]\w*|[\d.]+|\*\*|\S")
PYTHONS_OWN = {*keyword.kwlist, *dir(builtins)}

Phrases = set[tuple[str, ...]]
PhrasesOf = Callable[[str], Phrases]
Two = tuple[str, str]  # students, in order
Holders = Counter[tuple[str, ...]]  # for each set of students, how many phrases just they have
Texts = dict[str, dict[str, str]]  # by the item's key, and then by student


@dataclass
class Pair:
    students: Two
    written: dict[str, float] = field(default_factory=dict)  # the share that is alike, by item
    code: float = 0.0  # the same for all their code, if that is near-identical

    @property
    def weight(self) -> float:
        return self.code + sum(self.written.values())


def alike_pairs(written: Texts, code: Texts, handout: Iterable[str]) -> list[Pair]:
    """The most alike first."""
    handout = list(handout)
    pairs: dict[Two, Pair] = {}
    own_prose = _without(handout, _prose_phrases)
    for key, answers in written.items():
        for students, share in _alike_prose(answers, own_prose):
            pairs.setdefault(students, Pair(students)).written[key] = share
    for students, share in _alike_code(code, _without(handout, _code_phrases)):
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


def _without(handout: list[str], phrases_of: PhrasesOf) -> PhrasesOf:
    """A function that gives a text's phrases, less the handout's."""
    given: Phrases = set().union(*map(phrases_of, handout))

    @functools.lru_cache(TEXTS_REMEMBERED)
    def own_phrases(text: str) -> Phrases:
        return phrases_of(text) - given

    return own_phrases


def _holders(answers: dict[str, str], phrases_of: PhrasesOf) -> Holders:
    holders = defaultdict(list)
    for student in sorted(answers):
        for phrase in phrases_of(answers[student]):
            holders[phrase].append(student)
    return Counter(tuple(students) for students in holders.values())


def _rare_phrases(holders: Holders, most_holders: int) -> tuple[Counter[str], Counter[Two]]:
    """How many each student has, and how many each pair shares."""
    held, shared = Counter[str](), Counter[Two]()
    for students, count in holders.items():
        if len(students) <= most_holders:
            held.update(dict.fromkeys(students, count))
            shared.update(dict.fromkeys(itertools.combinations(students, 2), count))
    return held, shared


def _alike_prose(answers: dict[str, str], phrases_of: PhrasesOf) -> Iterator[tuple[Two, float]]:
    a_fifth = len(answers) // 5
    most_holders = min(max(a_fifth, A_FEW), A_CROWD)
    held, shared = _rare_phrases(_holders(answers, phrases_of), most_holders)
    for (one, other), count in shared.items():
        share = count / min(held[one], held[other])
        if count >= FEWEST_PHRASES and share >= LEAST_SHARE_OF_PROSE:
            yield (one, other), share


def _alike_code(code: Texts, phrases_of: PhrasesOf) -> Iterator[tuple[Two, float]]:
    """Right code converges, so likeness is not enough: it must also be unlikely by chance."""
    shared = Counter[Two]()
    choices = Choices(sorted(set().union(*code.values())))
    for answers in code.values():
        holders = _holders(answers, phrases_of)
        shared.update(_rare_phrases(holders, A_FEW)[1])
        choices.add_exercise(holders, len(answers))
    unlikely = {students for students, count in shared.items() if count >= MANY_PHRASES}
    for one, other in unlikely | choices.unlikely_pairs():
        in_both = in_each = 0
        for answers in code.values():
            first, second = phrases_of(answers.get(one, "")), phrases_of(answers.get(other, ""))
            in_both += 2 * len(first & second)
            in_each += len(first) + len(second)
        if in_both >= LEAST_SHARE_OF_CODE * in_each:
            yield (one, other), in_both / in_each


@dataclass
class Way:
    """An uncommon way through an exercise."""

    takers: np.ndarray  # their places in the class
    surprise: float  # minus the log of the chance of taking it


class Choices:
    """Finds pairs who took the same uncommon way through one exercise after another."""

    def __init__(self, students: list[str]) -> None:
        self.students = students
        self.place = {student: place for place, student in enumerate(students)}
        self.exercises: list[dict[str, list[Way]]] = []  # each student's ways, the rarest last

    def add_exercise(self, holders: Holders, answered: int) -> None:
        ways = defaultdict(list)
        a_quarter = answered // 4
        for takers in sorted(holders, key=len, reverse=True):
            if 2 <= len(takers) <= max(a_quarter, A_FEW):
                places = np.array([self.place[student] for student in takers])
                way = Way(places, math.log(answered / len(takers)))
                for student in takers:
                    ways[student].append(way)
        self.exercises.append(ways)

    def unlikely_pairs(self) -> set[Two]:
        possible_pairs = max(math.comb(len(self.students), 2), 1)
        needed = math.log(ODDS_AGAINST_CHANCE * possible_pairs)
        pairs = set()
        for student in self.students:
            surprise = self._surprise_of_agreeing_with(student)
            for place in np.argsort(surprise)[-NEAREST_LOOKED_AT:]:
                if surprise[place] >= needed:
                    other = self.students[place]
                    pairs.add((min(student, other), max(student, other)))
        return pairs

    def _surprise_of_agreeing_with(self, student: str) -> np.ndarray:
        """For each classmate: the rarest way that the two share, summed over the exercises."""
        surprise = np.zeros(len(self.students), np.float32)
        for ways in self.exercises:
            of_the_rarest = np.zeros_like(surprise)
            for way in ways.get(student, []):
                of_the_rarest[way.takers] = way.surprise
            surprise += of_the_rarest
        surprise[self.place[student]] = 0
        return surprise
