// TeX to MathML Core, which is the part of MathML that every browser draws.
// MathJax parses, as it does in JupyterLab. This file writes its tree out, and throws on
// anything that it cannot write truly. The classes are styled in ../static/math.css.

// JupyterLab's packages, without those for links, styles, chemistry and proof trees.
const PACKAGES = `base ams amscd bbox boldsymbol braket cancel cases centernot color configmacros
  empheq enclose extpfeil gensymb mathtools newcommand noundefined textcomp textmacros upgreek
  verb`.split(/\s+/);
const LONG_INLINE = 30; // characters of TeX, above which a formula may wrap
const LONGEST_LENGTH = 200; // in any unit

let parser;

/** A new parser, which knows no macro, colour or label of an earlier text. */
function begin(usesPhysics) {
  parser = new MathJax.TeX({
    packages: usesPhysics ? [...PACKAGES, "physics"] : PACKAGES,
    macros: { require: ["", 1] },
    formatError: (_, error) => {
      throw new Error(error.message);
    },
  });
  parser.setMmlFactory(new MathJax.MmlFactory());
}

function convert(tex, isDisplay) {
  const root = parser.compile({ math: tex, display: isDisplay, inputData: {} }, null);
  root.setTeXclass(null);
  const nodes = root.childNodes[0].childNodes;
  if (isDisplay) return element("math", { display: "block" }, row(nodes));
  if (tex.length <= LONG_INLINE || nodes.some(isNewLine)) return element("math", {}, row(nodes));
  // A browser never breaks a line inside <math>.
  const pieces = cutAfter(nodes, (node) => node.isKind("mo") && node.texSpacing());
  return pieces.map((piece) => element("math", {}, row(piece))).join("<wbr>");
}

function element(tag, attributes, content) {
  let start = tag;
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== "") start += ` ${name}="${escaped(String(value))}"`;
  }
  return `<${start}>${content}</${tag}>`;
}

function escaped(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A length as CSS has it. One that is relative to the content, such as +2px, is left out. */
function length(value) {
  if (value in MathJax.MATHSPACE) return `${MathJax.MATHSPACE[value].toFixed(2)}em`;
  const found = /^(-?[\d.]+)(em|ex|px|pt|pc|cm|mm|in|mu|)$/.exec(value);
  if (!found) return undefined;
  if (Math.abs(found[1]) > LONGEST_LENGTH) throw new Error("too large");
  return found[2] === "mu" ? `${found[1] / 18}em` : found[0];
}

function cutAfter(nodes, isEnd) {
  const pieces = [[]];
  for (const node of nodes) {
    pieces.at(-1).push(node);
    if (isEnd(node)) pieces.push([]);
  }
  return pieces.filter((piece) => piece.length);
}

function isNewLine(node) {
  return node.attributes?.getExplicit("linebreak") === "newline";
}

/** Nodes side by side, or in lines where `\\` stands among them. */
function row(nodes) {
  const lines = cutAfter(nodes, isNewLine).map((line) => line.map(spaced).join(""));
  if (lines.length < 2) return lines.join("");
  const rows = lines.map((line) => `<mtr><mtd>${line}</mtd></mtr>`);
  return element(
    "mtable",
    { displaystyle: nodes[0].attributes.get("displaystyle") },
    rows.join(""),
  );
}

/** TeX's spacing takes the place of the browser's. */
function spaced(node) {
  const space = length(node.texSpacing());
  if (!space || node.isKind("mo")) return write(node);
  return element("mspace", { width: space }, "") + write(node);
}

function write(node) {
  if (!(node.kind in WRITERS)) throw new Error(`cannot draw ${node.kind}`);
  return WRITERS[node.kind](node);
}

/** The attributes that any node may have. */
function look(node) {
  const stated = (name) => node.attributes.getExplicit(name);
  return {
    mathcolor: stated("mathcolor"),
    mathbackground: stated("mathbackground"),
    mathsize: length(stated("mathsize")),
    displaystyle: stated("displaystyle"),
    scriptlevel: stated("scriptlevel"),
  };
}

function lengths(node, ...names) {
  return Object.fromEntries(names.map((name) => [name, length(node.attributes.getExplicit(name))]));
}

function group(node, tag = "mrow", attributes = {}) {
  const nodes = node.childNodes[0]?.isInferred ? node.childNodes[0].childNodes : node.childNodes;
  return element(tag, { ...look(node), ...attributes }, row(nodes));
}

/** A node whose children each have a place of their own, as a fraction's do. */
function layout(node, attributes = {}) {
  const children = node.childNodes.filter(Boolean).map(write);
  return element(node.kind, { ...look(node), ...attributes }, children.join(""));
}

function token(node, attributes = {}, text = node.getText()) {
  const variant = node.attributes.get("mathvariant");
  if (node.isKind("mi") && [...text].length === 1) {
    if (variant === "italic") return element("mi", look(node), escaped(text));
    attributes = { mathvariant: "normal" };
  }
  const letters = styled(text, variant).replaceAll(" ", "\u00a0");
  return element(node.kind, { ...look(node), ...attributes }, escaped(letters));
}

// The forms of accents that fonts draw small and close to the letter.
const ACCENTS = { "^": "\u02c6", "~": "\u02dc", "\u20d7": "\u2192" };

function operator(node) {
  let text = node.getText();
  const attributes = {
    lspace: length(node.attributes.getExplicit("lspace") ?? node.texSpacing()) ?? 0,
    rspace: length(node.attributes.getExplicit("rspace")) ?? 0,
    ...lengths(node, "minsize", "maxsize"),
  };
  const stretches = node.attributes.get("stretchy");
  if (stretches || !/^[-−+=<>,.;:]$/.test(text)) attributes.stretchy = stretches;
  if (attributes.minsize) attributes.symmetric = true;
  if (node.attributes.get("largeop"))
    attributes.movablelimits = node.attributes.get("movablelimits");
  if (node.getProperty("mathaccent") !== undefined) text = ACCENTS[text] ?? text;
  if (node.getProperty("mathaccent") && text === "\u2192") attributes.mathsize = "70%";
  if (/^[′″‴⁗]+$/.test(text)) attributes.class = "tex-prime";
  return token(node, attributes, text);
}

function symbols(node) {
  if (node.isToken) return [...node.getText()].length;
  if (/^msu/.test(node.kind)) return symbols(node.childNodes[0]);
  return node.childNodes.reduce((count, child) => count + symbols(child), 0);
}

function underOrOver(node) {
  const [base, script] = node.childNodes;
  const isOver = node.isKind("mover");
  if (script?.isKind("mo") && script.getText() === "\u2015") {
    return element("mrow", { class: isOver ? "tex-top" : "tex-bottom" }, write(base));
  }
  // Chromium stretches no hat or tilde, and a small one would seem to be on the middle letter.
  const isWide = script?.isKind("mo") && script.attributes.get("stretchy") && symbols(base) > 1;
  if (isWide && /[\^\u02c6]/.test(script.getText())) {
    return element("mrow", { class: "tex-hat" }, write(base));
  }
  if (isWide && /[~\u02dc\u02c7]/.test(script.getText())) throw new Error("cannot stretch");
  const isAccent = script?.coreMO().getProperty("mathaccent") || node.attributes.get("accent");
  return layout(node, { accent: isOver && isAccent ? true : undefined });
}

const ENCLOSURES =
  /^(box|roundedbox|circle|top|bottom|left|right|(updiagonal|downdiagonal|horizontal)strike|updiagonalarrow)$/;

function enclosure(node) {
  let content = group(node);
  for (const notation of node.attributes.get("notation").split(" ").filter(Boolean)) {
    if (notation === "northeastarrow") continue; // \cancelto also asks for updiagonalarrow
    if (!ENCLOSURES.test(notation)) throw new Error(`cannot draw ${notation}`);
    content = element("mrow", { class: `tex-${notation}` }, content);
  }
  return content;
}

function padded(node) {
  const hasBorder = /border/.test(node.attributes.get("style") ?? "");
  const sizes = lengths(node, "width", "height", "depth", "lspace", "voffset");
  if (String(node.attributes.get("width")).startsWith("+")) delete sizes.lspace; // mere padding
  if (/width/.test(node.attributes.get("lspace"))) throw new Error("cannot draw an overlap");
  return group(node, "mpadded", { ...sizes, class: hasBorder ? "tex-box" : "" });
}

function space(node) {
  const sizes = lengths(node, "width", "height", "depth");
  if (sizes.width?.startsWith("-")) return element("mspace", { class: "tex-closer" }, "");
  return element("mspace", { ...look(node), ...sizes }, "");
}

/** The entry for a row or column, in a list whose last entry repeats. */
function entry(node, name, index) {
  const entries = String(node.attributes.get(name)).trim().split(/\s+/);
  return entries[Math.min(index, entries.length - 1)];
}

function table(node) {
  const rows = node.childNodes.map((line, down) => {
    const cells = [...line.childNodes];
    const label = line.isKind("mlabeledtr") ? cells.shift() : null;
    const written = cells.map((cell, across) => tableCell(node, cell, down, across));
    if (label) {
      const widest = Math.max(...node.childNodes.map(cellCount));
      written.push("<mtd></mtd>".repeat(widest - cells.length));
      written.push(group(label, "mtd", { class: "tex-tag" }));
    }
    return `<mtr>${written.join("")}</mtr>`;
  });
  const isFramed = node.attributes.get("frame") !== "none" && node.attributes.get("frame");
  return element("mtable", { ...look(node), class: isFramed ? "tex-box" : "" }, rows.join(""));
}

function cellCount(line) {
  return line.childNodes.length - (line.isKind("mlabeledtr") ? 1 : 0);
}

function tableCell(grid, cell, down, across) {
  const side = entry(cell, "columnalign", 0);
  const classes = side === "center" ? [] : [`tex-flush-${side}`];
  if (across) {
    const gap = parseFloat(entry(grid, "columnspacing", across - 1));
    if (gap) classes.push(gap > 1.5 ? "tex-wide-gap" : "tex-gap");
    if (entry(grid, "columnlines", across - 1) !== "none") classes.push("tex-left");
  }
  if (down && entry(grid, "rowlines", down - 1) !== "none") classes.push("tex-top");
  return group(cell, "mtd", { class: classes.join(" ") });
}

const WRITERS = {
  mi: token,
  mn: token,
  mtext: token,
  mo: operator,
  mspace: space,
  mrow: group,
  inferredMrow: group,
  TeXAtom: group,
  mstyle: group,
  msqrt: (node) => group(node, "msqrt"),
  mphantom: (node) => group(node, "mphantom"),
  mpadded: padded,
  menclose: enclosure,
  mtable: table,
  mfrac: (node) => layout(node, lengths(node, "linethickness")),
  mroot: layout,
  msub: layout,
  msup: layout,
  msubsup: layout,
  mmultiscripts: layout,
  mprescripts: layout,
  none: () => "<mrow></mrow>",
  munder: underOrOver,
  mover: underOrOver,
  munderover: layout,
};
