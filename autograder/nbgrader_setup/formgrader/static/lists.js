// Formgrader's lists. Each page defines its own views, so each change asks whether its view is here.

const SCORES_NOTE =
  "Scores here are before late penalties and the course's policies. Totals come from losslab export.";
const BUTTON_NAMES = {
  edit: "Edit",
  assign: "Generate",
  preview: "Preview",
  release: "Release, or take back",
  collect: "Collect",
  autograde: "Autograde",
  "generate-feedback": "Generate feedback",
  "release-feedback": "Release feedback",
};

// Weeks come in the syllabus's order, which is not that of their names.
$.fn.dataTable.defaults.aaSorting = [];

function afterRendering(View, change) {
  if (!View) return;
  const stock = View.prototype.render;
  View.prototype.render = function () {
    stock.call(this);
    change(this.$el, this.model.attributes);
  };
}

function label(text, colour) {
  return $("<span/>").addClass(`label label-${colour}`).text(text);
}

function nameButtons($row) {
  for (const [cell, name] of Object.entries(BUTTON_NAMES)) {
    $row.find(`td.${cell} a`).attr({ title: name, "aria-label": name });
  }
}

// Formgrader writes "None" for whatever is not known.
function dropNones($row, row) {
  $row.find(".duedate, .timestamp, .email").filter((_, cell) => cell.textContent === "None").text("");
  if (!("last_name" in row)) return;
  const name = [row.last_name, row.first_name].filter(Boolean).join(", ") || row.student || row.id;
  const $cell = $row.find(".student-name, .name").attr("data-order", name);
  ($cell.has("a").length ? $cell.find("a") : $cell).text(name);
}

function showState($row, row) {
  const colour = row.has_total ? "success" : row.needs_manual_grade ? "info" : "warning";
  const $status = $row.find(".status").attr("data-order", row.state).empty();
  $status.append(label(row.state, colour), $("<span/>").addClass("note").text(row.note));
}

function showIfStale($row, row) {
  if (row.state) $row.find(".name").append(label(row.state, "warning"));
}

// Searching and sorting would go by what the row said when the page was opened.
function readAgain($row) {
  const $table = $row.closest("table.dataTable");
  if ($table.length) $table.DataTable().row($row).invalidate("dom");
}

afterRendering(window.SubmissionUI, showState);
for (const View of [window.AssignmentUI, window.SubmissionUI, window.StudentUI]) {
  afterRendering(View, nameButtons);
  afterRendering(View, dropNones);
  afterRendering(View, readAgain);
}
afterRendering(window.SubmittedNotebookUI, showIfStale);
afterRendering(window.StudentSubmittedNotebookUI, showIfStale);

$(() => {
  if ($("th:contains('Score')").length) {
    $(".breadcrumb").after($("<p/>").addClass("text-muted").text(SCORES_NOTE));
  }
});
