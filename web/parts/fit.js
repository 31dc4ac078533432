// Parts that are drawn anew for the room they have: on the screen, and again for paper.

const PAPER_WIDTH_PX = 860;  // more than a page has, so drawings come out a little smaller
const drawers = new WeakMap();
let isPrinting = false;

// `draw` takes {width, onPaper}, and returns the children. It first runs at refit.
function fitted(className, draw) {
  const box = html('div', {class: `fitted ${className}`});
  drawers.set(box, draw);
  return box;
}

// Draws the fitted parts at or under the element, which must be in the page.
function refit(root = document.body) {
  const boxes = [root, ...root.querySelectorAll('.fitted')].filter(box => drawers.has(box));
  const onPaper = box => PAPER_WIDTH_PX / (box.closest('.side-by-side') ? 2 : 1);
  const widths = boxes.map(box => isPrinting ? onPaper(box) : box.clientWidth);
  boxes.forEach((box, i) => refill(box, drawers.get(box)({width: widths[i], onPaper: isPrinting})));
}

for (const event of ['beforeprint', 'afterprint']) {
  addEventListener(event, () => {
    isPrinting = event === 'beforeprint';
    refit();
  });
}
addEventListener('resize', () => refit());
