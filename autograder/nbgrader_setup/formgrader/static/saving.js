// Formgrader says nothing when a mark is not saved, and turns 25 out of 0.25 into full credit.

const SHOWN_ROUNDING = 0.005; // points are shown to two places
const OUT_OF_DATE = "This answer or its points have changed since the page was opened.";
const NO_ANSWER = "The server did not take it.";

function sayNotSaved(cause) {
  $("#problem").remove();
  $('<p id="problem" class="alert alert-danger" role="alert"/>')
    .text(`Not saved. ${cause}`)
    .appendTo("body");
}

// Tie an input's fate to that of its row, so that nothing looks saved which is not.
function reportRefusals(View) {
  const stock = View.prototype.initialize;
  View.prototype.initialize = function () {
    stock.call(this);
    const $inputs = this.$comment ?? this.$score;
    this.listenTo(this.model, "sync", () => settle($inputs));
    this.listenTo(this.model, "error", (model, reply) => {
      const cause = reply.status === 404 ? OUT_OF_DATE : (reply.responseJSON?.problem ?? NO_ANSWER);
      this.$glyph.hide();
      $inputs.addClass("refused");
      sayNotSaved(`${cause} Copy any comment, and reload the page.`);
    });
  };
}

function settle($inputs) {
  $inputs.removeClass("refused");
  if (!$(".refused").length) $("#problem").remove();
}

// A reply to one save redraws the row, which would wipe or garble what is being typed there by then.
function keepTyping(View) {
  const stock = View.prototype.initialize;
  View.prototype.initialize = function () {
    stock.call(this);
    for (const $input of _.compact([this.$score, this.$extra_credit, this.$comment])) {
      $input.val = valueUnlessTyping;
    }
  };
}

// As jQuery's `val`. Setting an input, even to what it holds, can move the cursor.
function valueUnlessTyping(...given) {
  const value = $.fn.val.call(this);
  if (!given.length) return value;
  if (this.hasClass("being-typed") || value === String(given[0] ?? "")) return this;
  return $.fn.val.call(this, given[0]);
}

$(document).on("input", ".tabbable", (event) => event.target.classList.add("being-typed"));
for (const ending of ["change", "blur"]) {
  document.addEventListener(ending, (event) => $(event.target).removeClass("being-typed"), true);
}

for (const View of [GradeUI, CommentUI]) {
  reportRefusals(View);
  keepTyping(View);
}

function isInRange(input, most) {
  const number = Number(input.value);
  return !input.validity.badInput && number >= 0 && number <= most + SHOWN_ROUNDING;
}

const saveAnyScore = GradeUI.prototype.save;
GradeUI.prototype.save = function () {
  const most = this.model.get("max_score");
  if (isInRange(this.$score[0], most) && isInRange(this.$extra_credit[0], Infinity)) {
    saveAnyScore.call(this);
    return;
  }
  this.$score.addClass("refused");
  const range = `from 0 to ${roundToPrecision(most, 2)}`;
  sayNotSaved(`Give a score ${range}. Anything more goes under extra credit, which starts at 0.`);
};

// Run `leave` once all that was typed has been saved. If something was refused, stay.
function whenSaved(leave) {
  document.activeElement.blur();
  const leaveUnlessRefused = () => $(".refused").length || leave();
  if ($.active) $(document).one("ajaxStop", leaveUnlessRefused);
  else leaveUnlessRefused();
}
