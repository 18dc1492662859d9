"""Measure a page of slides in the browser, in the pixels of a 1280 by 720 sheet."""

MEASURE = """() => Reveal.getSlides().slice(1).map((slide, i) => {
    Reveal.slide(i + 1, 0, 99);
    const content = slide.querySelector(".content");
    const texts = [content, ...content.querySelectorAll(".cues, .tex-display, table")];
    return {
        address: slide.id,
        shown: content.children.length,
        over: Math.max(
            content.scrollHeight - content.clientHeight, content.scrollWidth - content.clientWidth
        ),
        text: Math.min(...texts.map((text) => parseFloat(getComputedStyle(text).fontSize))),
        picture: content.querySelector("img")?.offsetHeight ?? null,
    };
})"""


def measured(page):
    """Every slide but the title, with all its steps shown."""
    page.wait_for_selector(".reveal.ready")
    return page.evaluate(MEASURE)


def is_readable(slide):
    has_room = slide["picture"] is None or slide["picture"] >= 280
    return slide["shown"] and slide["over"] <= 0 and slide["text"] >= 22 and has_room
