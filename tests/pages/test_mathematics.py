"""Formulas come out as JupyterLab shows them, or as their source."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

from autograder.pages import mathml
from autograder.pages.render import TEMPLATES

FORMULAS = (Path(__file__).parent / "formulas.txt").read_text(encoding="utf-8").splitlines()
BROKEN = [r"\frac{1}{2", "x^2^3", r"\begin{aligned} a \end{align}"]


def render(text):
    return str(TEMPLATES.filters["students_markdown"](text))


def letters(html):
    return "".join(ElementTree.fromstring(html.replace("&nbsp;", " ")).itertext())


def formulas_in(text):
    return [letters(found) for found in re.findall("<math.*?</math>", render(text))]


@pytest.mark.parametrize("tex", [tex for tex in FORMULAS if tex not in BROKEN])
def test_a_formula_is_drawn_and_the_sanitiser_takes_nothing_from_it(tex):
    (written,) = mathml.typeset([mathml.Formula(tex, f"{tex}\n", is_display=True)])
    assert "<math" in written
    as_parsed = ElementTree.canonicalize(written.replace("\u00a0", " "))
    cleaned = render(f"$${tex}\n$$").strip().removeprefix("<p>").removesuffix("</p>")
    assert ElementTree.canonicalize(cleaned.replace("&nbsp;", " ")) == as_parsed


@pytest.mark.parametrize(
    "tex",
    [*BROKEN, r"\def\a{\a\a}\a", r"\hspace{9999em}", r"\widetilde{abc}", "{" * 3000 + "}" * 3000],
)
def test_what_cannot_be_drawn_shows_as_its_source(tex):
    assert render(f"$${tex}$$ $y$").startswith(f"<p><code>$${tex}$$</code> <span")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (r"a $ x $ b $y$2 \\(z\\) \\[w\\]", ["x", "y", "z", "w"]),
        (r"\$5 and \$6, \\$7 and \\$8, \(x\)", []),
        ("`$a$` and\n\n```\n$b$\n```\n\n    $c$\n\n[link](http://a.b/$d$)", []),
        ("$a\n\nb$", []),
        ("$a*b*c_1 + d_2$", ["a∗b∗c1+d2"]),
        ("$$\na\n=\nb\n- c\n$$", ["a=b−c"]),
        ("|a|b|\n|-|-|\n|$|x|$|$x<y$|", ["|x|", "x<y"]),
        (r"$\text{if $x$}$ and $y$", ["if x", "y"]),
        (r"so \begin{pmatrix}\begin{pmatrix}a\end{pmatrix}\end{pmatrix}", ["((a))"]),
        (r"$\mathcal N \mathcal L$ $\mathbb E \mathbb R$ $\boldsymbol\beta$", ["𝒩ℒ", "𝔼ℝ", "𝜷"]),
    ],
)
def test_what_counts_as_a_formula(text, found):
    assert formulas_in(text) == found


@pytest.mark.parametrize("name", ["aligned", "align", "align*"])
def test_lines_stay_lines(name):
    html = render(rf"\begin{{{name}}} a &= b \\ c &= d \end{{{name}}}")
    assert [letters(row) for row in re.findall("<mtr>.*?</mtr>", html)] == ["a=b", "c=d"]


def test_a_macro_lasts_to_the_end_of_its_answer_and_no_further():
    redefine = r"$\renewcommand{\alpha}{7} \let\beta=8 \definecolor{red}{rgb}{0,0,1}$ $\alpha\beta$"
    assert formulas_in(redefine) == ["78"]
    assert formulas_in(r"$\alpha\beta$") == ["αβ"]
    assert 'mathcolor="red"' in render(r"$\color{red} x$")


def test_a_text_that_has_used_up_its_time_shows_its_source(monkeypatch):
    monkeypatch.setattr(mathml, "SECONDS_FOR_A_TEXT", 0)
    assert render("$too+late$") == "<p><code>$too+late$</code></p>\n"


def test_a_formula_carries_no_markup():
    html = render(r'$\text{<script>a</script>} \href{javascript:a}{b} \color{"onclick="a} x$')
    for element in ElementTree.fromstring(html.replace("<wbr>", "").replace("&nbsp;", " ")).iter():
        assert element.tag in {"p", "span", "code", "wbr", *mathml.TAGS}
        assert not {"href", "onclick"} & element.attrib.keys()


def test_any_thread_can_render():
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(formulas_in, ["$p$", "$q$"])) == [["p"], ["q"]]


def test_right_to_left_text_keeps_its_order_and_its_formulas_theirs():
    html = render("$a-b$ هو الفرق\n\nIn English")
    assert html.count('<p dir="auto">') == 2
    assert 'dir="ltr"><math>' in html


def test_a_notebook_gets_the_tex_back():
    html = mathml.back_to_tex(render(r"$a<b$ and $$\frac{1}{2}$$"))
    assert "<math" not in html
    assert re.findall('<span dir="ltr">(.*?)</span>', html) == [r"\(a&lt;b\)", r"\[\frac{1}{2}\]"]


def test_a_process_can_typeset_thousands_of_texts():
    formula = mathml.Formula("$x^2$", "x^2", is_display=False)
    first = mathml.typeset([formula])
    assert "<msup>" in first[0]
    assert all(mathml.typeset([formula]) == first for _ in range(3000))
