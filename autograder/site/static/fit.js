// Makes formulas and tables fit a narrow screen. Browsers do not break MathML into lines, so a
// formula that is too wide is shown as a run of small ones, which wrap as words do.
(() => {
  "use strict";

  const MATHML = "http://www.w3.org/1998/Math/MathML";
  const SMALLEST = 0.6; // of the text's size. Below that, a formula scrolls sideways
  const FILLS = 0.97; // of its room, when a formula is shrunk
  // TeX's spaces, in ems. A space counts as one of these if it is at least this wide.
  const QUAD = 1;
  const ROUND_A_RELATION = 0.27;
  const ROUND_A_SUM = 0.22;
  const THIN = 0.1;

  const ems = (node, length) => parseFloat(node.getAttribute(length)) || 0;
  const widthOf = (node) => node.getBoundingClientRect().width;
  const isSpace = (node, least) => ems(node, "width") >= least;
  const isOperator = (node, least) => node.localName === "mo" && ems(node, "lspace") >= least;

  /** 1 if it opens a bracket, and -1 if it closes one, even with a power on it. */
  function bracket(node) {
    const base = node.matches("msup, msub, msubsup") ? node.firstElementChild : node;
    if (base.localName !== "mo") return 0;
    if (["(", "[", "{"].includes(base.textContent)) return 1;
    if ([")", "]", "}"].includes(base.textContent)) return -1;
    return 0;
  }

  // Where a line may begin, from the best place to the worst. TeX's spacing tells them apart.
  const BREAKS = [
    (node, before) => isSpace(before, QUAD),
    (node, before, depth) => !depth && isOperator(node, ROUND_A_RELATION), // before = or <
    (node, before, depth) => !depth && isOperator(node, ROUND_A_SUM), // before + or −
    (node, before) => isOperator(node, ROUND_A_SUM) || bracket(before) < 0 || isSpace(before, THIN),
  ];

  function span(className, ...children) {
    const made = document.createElement("span");
    made.className = className;
    made.append(...children);
    return made;
  }

  function formulaOf(nodes, isDisplay) {
    const math = document.createElementNS(MATHML, "math");
    math.setAttribute("displaystyle", isDisplay);
    math.append(...nodes.map((node) => node.cloneNode(true)));
    return math;
  }

  /** Its symbols, without the groups round them. A group with tall brackets stays whole. */
  function symbolsOf(parent) {
    return [...parent.children].flatMap((node) => {
      const isGroup = node.localName === "mrow" && !node.attributes.length;
      return isGroup && !node.querySelector(":scope > [stretchy=true]") ? symbolsOf(node) : [node];
    });
  }

  function cut(nodes, mayBegin) {
    const runs = [[]];
    let depth = 0;
    nodes.forEach((node, i) => {
      const hasBegun = runs.at(-1).some((each) => each.textContent);
      if (hasBegun && mayBegin(node, nodes[i - 1], depth)) runs.push([]);
      runs.at(-1).push(node);
      depth += bracket(node);
    });
    return runs;
  }

  /** Add these symbols to a line, cut no more finely than its room demands. */
  function place(line, nodes, room, isDisplay, level = 0) {
    const math = line.appendChild(formulaOf(nodes, isDisplay));
    const width = widthOf(math);
    if (width <= room) return;
    if (level < BREAKS.length) {
      math.remove();
      for (const run of cut(nodes, BREAKS[level])) place(line, run, room, isDisplay, level + 1);
    } else if (nodes.length === 1 && nodes[0].localName === "mtext") {
      math.replaceWith(span("fit-words", nodes[0].textContent.replaceAll("\u00a0", " ")));
    } else {
      math.style.fontSize = `${Math.max(SMALLEST, (FILLS * room) / width)}em`;
    }
  }

  /** A derivation has a line for each step, and its remarks go underneath. */
  function linesOf(symbols) {
    if (symbols.length > 1 || symbols[0].localName !== "mtable") return [symbols];
    const lines = [];
    for (const row of symbols[0].children) {
      lines.push([]);
      for (const cell of row.children) {
        if (cell.matches(".tex-wide-gap")) lines.push([]);
        lines.at(-1).push(...symbolsOf(cell));
      }
    }
    return lines.filter((line) => line.some((node) => node.textContent));
  }

  function fitFormula(holder) {
    holder.querySelector(".fit-lines")?.remove();
    holder.classList.remove("is-wrapped");
    const pieces = [...holder.querySelectorAll("math")]; // a long one in a sentence has several
    const isDisplay = holder.matches(".tex-display");
    const room = roomIn(isDisplay ? holder : blockRound(holder));
    if (room <= 0 || pieces.every((math) => Math.floor(widthOf(math)) <= room)) return;
    holder.classList.add("is-wrapped");
    const lines = holder.appendChild(span("fit-lines"));
    for (const symbols of linesOf(pieces.flatMap(symbolsOf))) {
      const line = lines.appendChild(span("fit-line"));
      if (symbols[0].localName === "mtext" && line.previousSibling) {
        line.classList.add("fit-remark");
      }
      place(line, symbols, isDisplay ? roomIn(line) : room, isDisplay);
    }
  }

  function roomIn(box) {
    const style = getComputedStyle(box);
    return box.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  }

  function blockRound(node) {
    const parent = node.parentElement;
    return getComputedStyle(parent).display === "inline" ? blockRound(parent) : parent;
  }

  /** A wide table is set tighter. If that fails, each row lists its values by their columns. */
  function fitTable(wrapper) {
    wrapper.classList.remove("is-tight", "is-stacked");
    wrapper.querySelectorAll(".fit-label").forEach((label) => label.remove());
    wrapper.querySelectorAll(".tex-inline").forEach(fitFormula);
    if (wrapper.scrollWidth <= wrapper.clientWidth) return;
    wrapper.classList.add("is-tight");
    if (wrapper.scrollWidth <= wrapper.clientWidth) return;
    wrapper.classList.replace("is-tight", "is-stacked");
    const headings = [...wrapper.querySelectorAll("thead th")];
    for (const cell of wrapper.querySelectorAll("tbody td")) {
      const heading = headings[cell.cellIndex];
      if (heading?.textContent.trim() && cell.textContent.trim()) {
        cell.prepend(span("fit-label", ...heading.cloneNode(true).childNodes));
      }
    }
    wrapper.querySelectorAll("tbody .tex-inline").forEach(fitFormula);
  }

  // Each is fitted when it is first shown, and again when its block changes width.
  const jobs = new Map();
  const widths = new Map();
  const observer = new ResizeObserver((entries) => {
    const changed = entries.filter((each) => widths.get(each.target) !== each.contentRect.width);
    for (const each of changed) widths.set(each.target, each.contentRect.width);
    for (const job of changed.flatMap((each) => jobs.get(each.target))) requestAnimationFrame(job);
  });

  function keepFitted(block, job) {
    jobs.set(block, [...(jobs.get(block) ?? []), job]);
    observer.observe(block);
  }

  for (const wrapper of document.querySelectorAll(".table-wrapper")) {
    keepFitted(wrapper, () => fitTable(wrapper));
  }
  for (const holder of document.querySelectorAll(".tex-display, .tex-inline")) {
    if (!holder.closest(".table-wrapper")) keepFitted(blockRound(holder), () => fitFormula(holder));
  }
})();
