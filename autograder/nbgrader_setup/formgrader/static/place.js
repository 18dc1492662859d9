// Next and Prev keep the marker's place: the same answer, at the same height in the window.

const PLACE_KEY = `losslab place ${assignment_id}/${notebook_id}`;
const NAVIGATION_HEIGHT = 60;
let lastUsed; // Formgrader's `last_selected` can also be the Next link

// Every submission has the same inputs, however long its answers are.
function inputs() {
  return $(".nbgrader_cell .tabbable").toArray();
}

function isInView(input) {
  const box = input.getBoundingClientRect();
  return box.bottom > NAVIGATION_HEIGHT && box.top < innerHeight;
}

function panelTop(input) {
  return input.closest(".nbgrader_cell").getBoundingClientRect().top;
}

// The input that was last used if it can be seen, and otherwise the nearest one.
function rememberPlace() {
  const isUsed = Boolean(lastUsed) && isInView(lastUsed);
  const distance = (input) => Math.abs(panelTop(input) - innerHeight / 3);
  const input = isUsed ? lastUsed : _.min(inputs(), distance);
  if (!input.id) return; // the notebook has none
  const score = input.closest(".nbgrader_cell").querySelector(".score");
  const place = { id: (score ?? input).id, top: panelTop(input), isUsed };
  sessionStorage.setItem(PLACE_KEY, JSON.stringify(place));
}

function goTo(input, top, withFocus) {
  formgrader.last_selected = $(input);
  scrollBy(0, panelTop(input) - top);
  if (!withFocus) return;
  input.focus({ preventScroll: true });
  input.select();
}

function restorePlace() {
  const place = JSON.parse(sessionStorage.getItem(PLACE_KEY));
  const input = place && document.getElementById(place.id);
  if (input) {
    goTo(input, place.top, place.isUsed);
  } else if ($(".needs_manual_grade").length) {
    goTo($(".needs_manual_grade")[0], innerHeight / 3, true);
  }
}

// Formgrader's own waits for MathJax, which this page does without.
FormGrader.prototype.configureScrolling = function () {
  this.setIndexFromUrl();
  $(".tabbable").focus((event) => {
    const input = event.currentTarget;
    this.last_selected = $(input);
    if (!inputs().includes(input)) return;
    lastUsed = input;
    if (!isInView(input)) goTo(input, innerHeight / 3, false);
  });
  $(document).one("ajaxStop", restorePlace); // comments change the page's height as they load
};

FormGrader.prototype.save = whenSaved;

history.scrollRestoration = "manual";
addEventListener("pagehide", rememberPlace);

$(document).on("click", "li.next a, li.previous a, .breadcrumb a:not(.live-notebook a)", (event) => {
  const address = event.currentTarget.href;
  event.preventDefault();
  whenSaved(() => location.assign(address));
});
