"""JupyterLite's files pass the gate too."""

from site_walk import IN_THE_EXAM, IN_THE_FUTURE, found_in, mid_term, secrets_of


def test_no_file_of_a_whole_site_holds_an_answer_or_an_exam(tmp_path):
    term = mid_term(tmp_path / "course")
    term.run("site", "site")
    site, public = term.root / "site", "Last week's range is yours to use."
    found = found_in(site, [*secrets_of(term.root), IN_THE_EXAM, IN_THE_FUTURE, public])
    assert {secret for _, secret in found} == {public.replace(" ", "")}
    assert "lite/files/sequel.ipynb" in {name for name, _ in found}
    assert 'href="lite/notebooks/index.html?path=week09.ipynb"' in (site / "index.html").read_text()
