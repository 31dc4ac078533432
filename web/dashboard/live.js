// What the dashboard's panels share.

const HANDS_OFF_MS = 2500;
let lastTouchMs = -Infinity;
for (const event of ['pointermove', 'pointerdown', 'keydown'])
  addEventListener(event, () => lastTouchMs = performance.now());

// Somebody who is reading a chart, or about to click, does not have it taken away.
function isInHand(element) {
  return performance.now() - lastTouchMs < HANDS_OFF_MS &&
      (element.matches(':hover') ||
       (element.matches(':focus-within') && !document.activeElement.matches('input')));
}

// A part that is drawn again only when its facts have changed. Both functions take the pool.
function livePart(attributes, factsOf, draw) {
  const element = html('div', attributes);
  let drawn;
  const update = pool => {
    const facts = JSON.stringify(factsOf(pool));
    if (facts === drawn || isInHand(element)) return;
    drawn = facts;
    if (element.matches(':hover')) hideTooltip();
    const scrollTop = element.querySelector('.scroller > *')?.scrollTop;
    refit(refill(element, draw(pool)));
    if (scrollTop) element.querySelector('.scroller > *')?.scrollTo(0, scrollTop);
  };
  return {element, update};
}

const twoDigits = number => String(number).padStart(2, '0');

// In the browser's time zone, and with the day if that is not today.
function formatClock(unixSeconds) {
  const time = new Date(1000 * unixSeconds);
  const clock = [time.getHours(), time.getMinutes(), time.getSeconds()].map(twoDigits).join(':');
  return time.toDateString() === new Date().toDateString() ?
      clock :
      `${time.toLocaleDateString('en', {month: 'short', day: 'numeric'})}, ${clock.slice(0, 5)}`;
}

// The first few names, as part of a sentence.
function someNames(names, most = 4) {
  const shown = names.slice(0, most).map((name, i) => [i > 0 && ', ', named(name)]);
  return [shown, names.length > most && ` and ${formatNumber(names.length - most)} more`];
}

function cardHeading(title, ...beside) {
  return html('div', {class: 'card-heading'}, html('h2', {}, title), beside);
}

// The document, with each node as a load (parts/fill.js), and a colour for each tenant.
function livePool(answer) {
  const spares = new Set(answer.failover?.spare_nodes);
  const nodes = answer.nodes.map(
      node => ({
        ...node,
        capacity: node.capacity.length ? node.capacity : answer.resources.map(() => 0),
        // One that is drained may be switched off, and is no cause for alarm.
        isSilent: node.silent_since !== null && !node.draining,
        isOff: node.silent_since !== null && node.draining,
        silent_since: Math.round(node.silent_since),
        isSpare: spares.has(node.name),
      }));
  nodes.sort((a, b) => collator.compare(a.name, b.name));
  // By tasks and then by place, which change less often than what each pays.
  const tenants = answer.tenants.map((tenant, id) => ({...tenant, id}));
  const coloured = tenants.toSorted((a, b) => b.tasks - a.tasks).slice(0, PALETTE_SIZE);
  const palette = tenantPalette(
      tenants.map(tenant => tenant.name), coloured.map(({id}) => id).sort((a, b) => a - b));
  const ids = new Map(tenants.map(({name, id}) => [name, id]));
  const colourOf = name => ids.has(name) ? palette.colourOf(ids.get(name)) : OTHERS_COLOUR;
  return {...answer, nodes, tenants, palette, colourOf};
}
