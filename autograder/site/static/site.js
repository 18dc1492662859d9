// Small mends to the theme's pages.
(() => {
  "use strict";

  // Tables and code may scroll sideways, and a keyboard has to reach them.
  for (const box of document.querySelectorAll(".table-wrapper, pre")) box.tabIndex = 0;

  // The theme leaves its two sidebars without names for a screen reader.
  document.querySelector(".sidebar-drawer")?.setAttribute("aria-label", "The course");
  document.querySelector(".toc-drawer")?.setAttribute("aria-label", "This page");

  /** A passage may be in a fold, and formulas above it change height as they are fitted. */
  function showPassage() {
    const passage = document.querySelector(":target");
    if (!passage || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
    passage.closest("details")?.setAttribute("open", "");
    requestAnimationFrame(() => passage.scrollIntoView({ behavior: "instant" }));
  }

  addEventListener("load", () => requestAnimationFrame(showPassage));
})();
