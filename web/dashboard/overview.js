// What needs attention, and the five figures at the top.

function silenceNotices({nodes, tenants}) {
  const names = items => someNames(items.map(item => item.name));
  const silent = nodes.filter(node => node.isSilent);
  const unwell = nodes.filter(node => node.unwell && !node.isSilent && !node.isOff);
  const agents = tenants.filter(tenant => tenant.silent);
  const since = formatClock(leastOf(silent, node => node.silent_since));
  return [
    silent.length > 0 &&
        notice(
            'bad', `${counted(silent.length, 'node is', 'nodes are')} silent:`, names(silent),
            `, since ${since}. The figures below leave silent nodes out.`),
    unwell.length > 0 &&
        notice(
            'bad', `${counted(unwell.length, 'node')} cannot write to disk:`, names(unwell), '.'),
    agents.length > 0 &&
        notice(
            'warning', `${counted(agents.length, 'agent is', 'agents are')} silent:`, names(agents),
            '. A tenant’s tasks stay, but nobody places or restarts them.'),
  ];
}

function exposureNotice({failover}) {
  if (failover?.verdict !== 'unsafe') return false;
  const {failed_nodes: failed, stranded_tasks: stranded} = failover;
  return notice(
      'warning', 'The pool is below its failover level.', 'If ', someNames(failed),
      failed.length === 1 ? ' fails, ' : ' fail, ',
      `${counted(stranded.length, 'task finds', 'tasks find')} no node: `,
      someNames(stranded.map(({tenant, task}) => `${tenant}/${task}`), 3), '.');
}

function costTile({cost, lower_bound: bound}) {
  const gap = bound === null ? 'The bound is being worked out' :
      cost === bound         ? 'At the lower bound' :
      bound > 0              ? `${formatPercent(cost / bound - 1)} above the bound` :
                               'The lower bound is zero';
  return {label: 'Cost an hour', value: formatMoney(cost), detail: gap};
}

function failoverTile({failover, time}) {
  const label = 'Failures survived';
  if (!failover) return {label, value: '–', detail: 'Being worked out'};
  const {failures, failures_held: held, stale, verdict, spare_nodes: spares} = failover;
  if (!failures) return {label, value: '–', detail: 'The charter keeps no reserve'};
  if (stale) return {label, value: `? of ${failures}`, tone: 'warning', detail: named(stale)};
  const [tone, detail] = {
    safe: ['good', `Proved, with ${counted(spares.length, 'spare node')}`],
    unsafe: ['bad', 'Below the level that is wanted'],
    unknown: ['warning', 'No proof of the rest was found'],
  }[verdict];
  const age = time - failover.time > 10 && `, as of ${formatClock(failover.time)}`;
  return {label, value: `${held} of ${failures}`, tone, detail: [detail, age]};
}

function overviewTiles(pool) {
  const {nodes, nodes_used: used, waiting} = pool;
  const silent = sumOf(nodes, node => node.isSilent), off = sumOf(nodes, node => node.isOff);
  const calm = off ? `${formatNumber(off)} drained and off` : 'None is silent';
  const flagged = (tone, count, text) => html('span', {class: count > 0 && tone}, text);
  return tiles(
      costTile(pool), {
        label: 'Nodes in use',
        value: [formatNumber(used), html('small', {}, ` of ${formatNumber(nodes.length)}`)],
        detail: flagged('bad', silent, silent ? `${formatNumber(silent)} silent` : calm),
      },
      {
        label: 'Tasks',
        value: formatNumber(pool.tasks),
        detail: flagged(
            'warning', waiting, waiting ? `${formatNumber(waiting)} waiting` : 'None is waiting'),
      },
      {
        label: 'Migrations',
        value: formatNumber(pool.migrations),
        detail: pool.paused ? 'Paused, but for drains' : `In ${counted(pool.moves, 'move')}`,
      },
      failoverTile(pool));
}

function overviewPanel() {
  const draw = pool => [silenceNotices(pool), exposureNotice(pool), overviewTiles(pool)];
  const textOf = pool => html('div', {}, draw(pool)).textContent;
  return livePart({id: 'overview'}, textOf, draw);
}
