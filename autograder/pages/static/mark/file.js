// Save the marks as a file, which `marking/entries.py` reads, and load such a file.
// It holds every mark that the browser has, also from an earlier page of this week.

function saveFile() {
  const { week, marker } = data;
  const saved = { losslab_marks: 1, week, marker, marks: [...marks.values()] };
  const file = new Blob([JSON.stringify(saved, null, 1)], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: `${week}-${marker}.json` }).click();
  lastSaved = newestChange();
  keep("saved", lastSaved);
  showProgress();
}

async function loadFile() {
  const [file] = byId("chooser").files;
  try {
    marksIn(await file.text()).forEach(takeIfNewer);
    marks.forEach((mark) => keep(mark.code, mark));
    goTo(position);
  } catch {
    const wanted = `a file of ${data.marker}'s marks for ${data.week}`;
    warn(`${file.name} is not ${wanted}. Nothing was changed.`);
  }
  byId("chooser").value = "";
}

/** Throws unless this is what this marker's page for this week has saved. */
function marksIn(text) {
  const saved = JSON.parse(text);
  const isOurs = saved.week === data.week && saved.marker === data.marker;
  if (!isOurs || !saved.marks.every(isSound)) throw new Error("not this page's marks");
  return saved.marks;
}

function isSound(mark) {
  return (
    /^m-\w+$/.test(mark.code) &&
    Number.isInteger(mark.changed) &&
    typeof mark.comment === "string" &&
    (mark.score === null || typeof mark.score === "number") &&
    mark.lines.every(([, tick]) => [NONE, HALF, FULL].includes(tick))
  );
}
