// Keeps asking the coordinator for dashboard.json, and draws it.
//
// parts/ and dashboard/ come before this script, and share its scope. A panel is
// {element, update(pool)}, where `pool` is that document with what livePool adds.

const POLL_MS = 500, RETRY_MS = 1000, GIVE_UP_MS = 5000;
const LOOP_IS_STALLED_AFTER_S = 10;

async function fetchPool() {
  const response = await fetch('dashboard.json', {signal: AbortSignal.timeout(GIVE_UP_MS)});
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

function layOutDashboard(heading) {
  const nodes = nodesPanel();
  const [overview, fill, cost, moves, bills, waiting] = [
    overviewPanel(), fillPanel(nodes.reveal), costPanel(), movesPanel(), billsPanel(),
    waitingPanel()
  ];
  const row = (...panels) => html('div', {class: 'row'}, panels.map(panel => panel.element));
  const body = html(
      'div', {class: 'panels-of-pool', hidden: ''}, overview.element, row(fill, moves),
      row(cost, bills), waiting.element, nodes.element);
  document.body.append(heading.element, html('main', {}, heading.alert, body));
  return {body, panels: [overview, fill, cost, moves, bills, waiting, nodes]};
}

async function watchPool() {
  const heading = headingPanel(), {body, panels} = layOutDashboard(heading);
  const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
  for (let pool;;) {
    const answer = await fetchPool().catch(() => null), began = performance.now();
    const isStalled = answer && answer.time - answer.updated > LOOP_IS_STALLED_AFTER_S;
    const trouble = !answer ? 'lost' : isStalled && 'stalled';
    if (answer && pool && answer.version !== pool.version) return location.reload();
    if (answer) {
      pool = livePool(answer);
      body.hidden = false;
      for (const panel of panels) panel.update(pool);
    }
    heading.update(pool, trouble);
    body.classList.toggle('stale', Boolean(trouble));
    // A large pool on a slow machine is drawn less often.
    await pause(answer ? Math.max(POLL_MS, 5 * (performance.now() - began)) : RETRY_MS);
    while (document.hidden) await pause(POLL_MS);
  }
}

watchPool();
