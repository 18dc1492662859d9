// Formgrader's forms show a change before the server has it, and say nothing when it is refused.

const NO_ANSWER = "The server did not answer as it should. Check that it is running, and reload.";

$(document).ajaxError((event, reply, request) => {
  if (request.type === "POST" || reply.statusText === "abort") return; // a button reports for itself
  const $problem = $("<p/>").addClass("problem alert alert-danger").attr("role", "alert");
  const cause = reply.responseJSON?.problem ?? NO_ANSWER;
  $(".problem").remove();
  if (request.type === "PUT") {
    $(".modal-body").prepend($problem.text(`Not saved. ${cause}`));
    $(".modal button.save").text("Save");
  } else {
    $(".breadcrumb").after($problem.text(cause));
    $("#main-table tr:contains('Loading, please wait')").remove();
  }
});

// An edit reaches its row once the server has kept it.
const saveAtOnce = Backbone.Model.prototype.save;
Backbone.Model.prototype.save = function (fields) {
  return saveAtOnce.call(this, fields, { wait: true });
};

// The browser gives a date without its time as blank, which would mean that there is no deadline.
function isFilledIn($form) {
  const inputs = $form.find("input").toArray();
  return inputs.every((input) => !input.validity.badInput || input.reportValidity());
}

// Make the open form add something, which the server then refuses if it exists already.
function addOnSave(Model, inputs, whenAdded) {
  const $form = $(".modal").last();
  $form.find("button.save").off("click").on("click", () => {
    const fields = { is_new: true };
    for (const [field, input] of Object.entries(inputs)) {
      fields[field] = $form.find(input).val().trim();
    }
    const id = fields[Model.prototype.idAttribute];
    if (!id) return $form.find("input").first().focus();
    if (isFilledIn($form)) new Model(fields).save({}).done(() => whenAdded($form, id));
  });
}

function explainNewWeek($form, week) {
  const next = `Click on ${week} in the list to edit its files. Then click on Generate.`;
  $form.find(".modal-body").text(`Added ${week} to source/course.toml. ${next}`);
  $form.find("button.save").remove();
  $form.find(".modal-footer button").text("OK").toggleClass("btn-danger btn-primary");
  $form.on("hidden.bs.modal", () => location.reload());
}

function explainDates() {
  const $form = $(".modal").last();
  $form.find("td:contains('UTC offset')").text("Time zone (blank for the course's)");
  $form.find(".modal-body").append($("<p/>").text("The date is kept in source/course.toml."));
  return $form;
}

if (window.createAssignmentModal) {
  const { createAssignmentModal: openNew } = window;
  window.createAssignmentModal = () => {
    openNew();
    explainDates().find(".timezone").val("");
    const inputs = { name: ".name", duedate_notimezone: ".duedate", duedate_timezone: ".timezone" };
    addOnSave(Assignment, inputs, explainNewWeek);
  };
  const { openModal: openEdit, save } = AssignmentUI.prototype;
  AssignmentUI.prototype.openModal = function () {
    openEdit.call(this);
    explainDates();
  };
  AssignmentUI.prototype.save = function () {
    if (isFilledIn(this.$modal)) save.call(this);
  };
}

if (window.createStudentModal) {
  const { createStudentModal: openNew } = window;
  window.createStudentModal = () => {
    openNew();
    const inputs = { id: ".id", first_name: ".first-name", last_name: ".last-name", email: ".email" };
    addOnSave(Student, inputs, () => location.reload());
  };
}
