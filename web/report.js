// Renders the document that `colloc report` put in the page.

// By the document's `kind`; formats/report/report.c has the same rows. A page is a function from
// the document to what showPage takes.
const PAGES = {
  plan: planPage,
  game: gamePage,
  runs: runsPage,
};

{
  const report = JSON.parse(document.getElementById('document').textContent);
  showPage(report, PAGES[report.kind](report));
}
