// Renders the document that `colloc report` put in the page.
//
// The other scripts come before this one, in order of path, and all share one scope. So outside a
// function they may use each other's functions, but not each other's constants.

// By the document's `kind`; formats/report/report.c has the same rows. A page is a function from
// the document to what showPage takes.
const PAGES = {
  plan: planPage,
  game: gamePage,
  runs: runsPage,
  sweep: sweepPage,
  arrivals: arrivalsPage,
  batch: batchPage,
};

{
  const report = JSON.parse(document.getElementById('document').textContent);
  showPage(report, PAGES[report.kind](report));
}
