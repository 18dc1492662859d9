// Fits each slide to its sheet, splits derivations into steps, and starts reveal.js.
(() => {
  "use strict";

  const WIDTH = 1280;
  const HEIGHT = 720;
  const SMALLEST_TEXT = 18; // pixels. A slide that is still too full scrolls.
  const SMALLEST_PICTURE = 280;
  const DERIVATION = /^\s*\\begin\{(align|gather|split|eqnarray)/;

  const fontSize = (element) => parseFloat(getComputedStyle(element).fontSize);

  function shrinkWhile(isTooLarge, element) {
    let size = fontSize(element);
    while (isTooLarge() && size > SMALLEST_TEXT) {
      size -= 1;
      element.style.fontSize = `${size}px`;
    }
  }

  /** Pictures give way first, and then the text. A wide formula shrinks by itself. */
  function fit(content) {
    const excess = () => content.scrollHeight - content.clientHeight;
    const pictures = content.querySelectorAll(".live-picture");
    if (pictures.length) {
      let height = content.clientHeight;
      do {
        content.style.setProperty("--live-height", `${height}px`);
        height -= 10;
      } while (excess() > 0 && height >= SMALLEST_PICTURE);
    }
    const isTooWide = (table) => table.offsetWidth > content.clientWidth;
    const tables = [...content.querySelectorAll("table")];
    shrinkWhile(() => excess() > 0 || tables.some(isTooWide), content);
    for (const formula of content.querySelectorAll(".tex-display")) {
      shrinkWhile(() => formula.scrollWidth > formula.clientWidth, formula);
    }
  }

  /** Each step but the first waits for a key, as do a derivation's lines and a numbered list's. */
  function revealInSteps(content) {
    const allButTheFirst = (elements) => [...elements].slice(1);
    const waiting = allButTheFirst(content.querySelectorAll(".step"));
    for (const list of content.querySelectorAll(".step > ol")) {
      waiting.push(...allButTheFirst(list.children));
    }
    for (const formula of content.querySelectorAll(".tex-display")) {
      const lines = formula.querySelector("mtable")?.children;
      if (lines && DERIVATION.test(formula.dataset.tex)) waiting.push(...allButTheFirst(lines));
    }
    for (const element of waiting) element.classList.add("fragment");
  }

  for (const content of document.querySelectorAll(".content")) {
    const slide = content.closest("section");
    slide.style.display = "block"; // to be measured
    fit(content);
    slide.style.display = "";
    revealInSteps(content);
  }

  // reveal.js lays out one slide to a page only at this address.
  addEventListener("keydown", (event) => {
    if (event.key === "p" && (event.ctrlKey || event.metaKey) && !Reveal.isPrintView()) {
      event.preventDefault();
      location.search = "print-pdf";
    }
  });
  Reveal.on("pdf-ready", () => print());

  Reveal.initialize({
    width: WIDTH,
    height: HEIGHT,
    margin: 0,
    maxScale: 4,
    center: false,
    transition: "none",
    hash: true,
    slideNumber: "c/t",
    controlsTutorial: false,
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    pdfMaxPagesPerSlide: 1,
    plugins: [RevealNotes],
  });
})();
