// MathML Core has no bold, script or double-struck style. Unicode has letters for them.

const LATIN = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const GREEK = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";
const DIGITS = "0123456789";

// Where each style's Latin letters, Greek letters and digits start.
const STARTS = {
  bold: [0x1d400, 0x1d6a8, 0x1d7ce],
  italic: [0x1d434, 0x1d6e2],
  "bold-italic": [0x1d468, 0x1d71c, 0x1d7ce],
  script: [0x1d49c],
  "bold-script": [0x1d4d0],
  fraktur: [0x1d504],
  "double-struck": [0x1d538, null, 0x1d7d8],
  "bold-fraktur": [0x1d56c],
  "sans-serif": [0x1d5a0, null, 0x1d7e2],
  "bold-sans-serif": [0x1d5d4, 0x1d756, 0x1d7ec],
  "sans-serif-italic": [0x1d608],
  "sans-serif-bold-italic": [0x1d63c, 0x1d790],
  monospace: [0x1d670, null, 0x1d7f6],
};
// Letters that Unicode had before those runs, which have gaps in their places.
const OLDER = { italic: "ℎ", script: "ℬℰℱℋℐℒℳℛℯℊℴ", fraktur: "ℭℌℑℜℨ", "double-struck": "ℂℍℕℙℚℝℤ" };

// MathJax's own names, for \mathcal and \mathit.
const SAME_AS = {
  "-tex-calligraphic": "script",
  "-tex-bold-calligraphic": "bold-script",
  "-tex-mathit": "italic",
};

function styled(text, variant) {
  const style = SAME_AS[variant] ?? variant;
  if (!(style in STARTS)) return text;
  return [...text].map((letter) => styledLetter(letter, style)).join("");
}

function styledLetter(letter, style) {
  for (const older of OLDER[style] ?? "") {
    if (older.normalize("NFKC") === letter) return older;
  }
  for (const [index, alphabet] of [LATIN, GREEK, DIGITS].entries()) {
    const start = STARTS[style][index];
    if (start && alphabet.includes(letter)) {
      return String.fromCodePoint(start + alphabet.indexOf(letter));
    }
  }
  return letter;
}
