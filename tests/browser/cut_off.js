// With every fold open: each formula, table or cell of code that runs out of its box or the screen.
async () => {
  document.querySelectorAll("details").forEach((fold) => (fold.open = true));
  document.querySelectorAll("article [hidden]").forEach((part) => (part.hidden = false));
  for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame);
  const screen = document.documentElement.clientWidth;
  const faults = document.documentElement.scrollWidth > screen ? ["the page"] : [];
  for (const each of document.querySelectorAll("math, table, pre, .tex-display, .table-wrapper")) {
    const box = each.getBoundingClientRect();
    const scrolls = !each.matches("math") && each.scrollWidth > each.clientWidth + 1;
    const isTiny = parseFloat(getComputedStyle(each).fontSize) < 11;
    if (box.width && (box.left < 0 || box.right > screen || scrolls || isTiny)) {
      faults.push(each.closest("[data-tex]")?.dataset.tex ?? each.textContent.slice(0, 60));
    }
  }
  // A formula that is shown in pieces must have lost none.
  const symbols = (node) => node.textContent.replace(/\s/g, "");
  for (const holder of document.querySelectorAll(".is-wrapped")) {
    if (symbols(holder) !== symbols(holder.lastChild).repeat(2)) faults.push(holder.dataset.tex);
  }
  return faults;
}
