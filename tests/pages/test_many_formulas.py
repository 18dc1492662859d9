from autograder.pages.formulas import Formula
from autograder.pages.mathml import typeset


def test_a_process_can_typeset_thousands_of_texts():
    formula = Formula("$x^2$", "x^2", False)
    first = typeset([formula])
    assert "<msup>" in first[0]
    assert all(typeset([formula]) == first for _ in range(3000))
