// Put a student's work from an earlier version of a week into the current one.

export const UNPACKING_CELL = "losslab-files";

const textOf = (cell) => [cell.source].flat().join("");
const isLocked = (cell) => cell.metadata.editable === false;

function noteOn(cell) {
  const said = "**The next cell has changed. It still holds your work, and now starts as:**";
  const source = `${said}\n\n~~~~python\n${textOf(cell)}\n~~~~`;
  return { cell_type: "markdown", metadata: {}, source };
}

// Without its id and metadata, nothing takes it for one of the week's own cells.
const asAnAddedCell = ({ id, ...cell }) => ({ ...cell, metadata: {} });

export function carryOver(earlier, current) {
  const beganAs = earlier.metadata.losslab_site.began_as;
  const cells = structuredClone(current.cells);
  let place = 0; // where a cell that the student added goes: after the last one that both have

  for (const mine of earlier.cells) {
    const at = cells.findIndex((cell) => cell.id === mine.id);
    const isChanged = mine.id !== UNPACKING_CELL && textOf(mine) !== beganAs[mine.id];
    if (at < 0) {
      if (isChanged) cells.splice(place++, 0, asAnAddedCell(mine));
      continue;
    }
    const theirs = cells[at];
    place = at + 1;
    if (!isChanged || isLocked(theirs)) continue;
    cells[at] = { ...mine, metadata: theirs.metadata };
    if (textOf(theirs) !== beganAs[mine.id]) {
      cells.splice(at, 0, noteOn(theirs));
      place++;
    }
  }
  for (const cell of cells) cell.id ??= `added-${Math.random().toString(36).slice(2)}`;
  return { ...current, cells };
}
