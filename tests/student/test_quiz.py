"""The quiz's rules. tests/browser has its keys and its looks."""

from losslab import quiz
from losslab.quiz import Quiz

QUESTION = {"options": [{"correct": letter == "b"} for letter in "abc"]}


def test_a_repeated_or_unknown_key_spends_nothing():
    game = Quiz([QUESTION] * 2)
    for option in (0, 0, -1, 3):
        game.choose(option)
        game.advance()
    assert (game.past, game.tried) == ([], [0])


def test_the_score_outlasts_the_last_question():
    game = Quiz([QUESTION] * 3)
    for choices in ([1, 0], [0, 1], [0, 2, 1], [1]):
        for option in choices:
            game.choose(option)
        game.advance()
        game.advance()
    assert game.finished and game.past == [[1], [0, 1], [0, 2]] and game.score == 20


def test_an_empty_quiz_says_so(monkeypatch, capsys):
    monkeypatch.setattr(quiz, "stored", lambda: {"practice": []})
    quiz.practice()
    assert "no practice questions" in capsys.readouterr().out
