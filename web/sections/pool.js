// What the sections of a plan or a game share: its nodes and tenants, ranked and coloured.

// In the order in which nodes are shown.
const OUTCOMES = {
  stays: {label: 'Stays', tone: ''},
  opened: {label: 'Brought into use', tone: 'warning'},
  spare: {label: 'Spare', tone: 'warning'},
  freed: {label: 'Freed', tone: 'good'},
  idle: {label: 'Empty throughout', tone: 'faint'},
};

function outcomeOf(node, spares) {
  if (node.after.tasks) return node.before.tasks ? 'stays' : 'opened';
  return spares.has(node.name) ? 'spare' : node.before.tasks ? 'freed' : 'idle';
}

// By outcome, and then fullest first, so that thousands of nodes still make a shape.
function rankedNodes(report) {
  const spares = new Set(report.result.spare_nodes), outcomes = Object.keys(OUTCOMES);
  const nodes = report.nodes.map(node => {
    const load = moment => ({name: node.name, capacity: node.capacity, ...node[moment]});
    const outcome = outcomeOf(node, spares), before = load('before');
    const after = {...load('after'), isSpare: outcome === 'spare'};
    const fill = sumOf(report.resources.map((_, r) => fillOf([after.tasks ? after : before], r)));
    return {...node, before, after, outcome, fill, rank: outcomes.indexOf(outcome)};
  });
  return nodes.sort((a, b) => a.rank - b.rank || b.fill - a.fill);
}

function poolOf(report) {
  const bills = new Map(Object.entries(report.result.tenants));
  const tenants = report.tenants.map((name, id) => ({name, id, ...bills.get(name)}))
                      .sort((a, b) => b.cost - a.cost);
  const palette = tenantPalette(report.tenants, tenants.map(tenant => tenant.id));
  const nodes = rankedNodes(report);
  const countOf = outcome => nodes.filter(node => node.outcome === outcome).length;
  // Where nothing had a node yet, there is no "before" worth showing.
  const hasStart = report.result.nodes_used_before > 0;
  const moments = hasStart ? ['before', 'after'] : ['after'];
  return {report, result: report.result, tenants, palette, nodes, countOf, hasStart, moments};
}
