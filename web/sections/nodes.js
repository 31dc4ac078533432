// The nodes one by one: what becomes of each, and why those that stay do.

function nodeCell(node) {
  const details = present([node.zone, node.state !== 'on' && node.state]).join(' · ');
  return [named(node.name), details && html('small', {}, named(details))];
}

function priceColumn(nodes) {
  const format = moneyColumnFormat(nodes.map(node => node.price));
  return minor(numberColumn('Price/h', node => node.price, format));
}

function outcomeText(node) {
  const {label} = OUTCOMES[node.outcome];
  return node.outcome === 'freed' && node.emptied_by ? `${label} by deal ${node.emptied_by}` :
                                                       label;
}

function nodeTable({report, nodes, palette, moments}) {
  const resourceColumn = (name, r) => ({
    heading: named(name),
    class: 'bars',
    value: node => -fillOf([node.after], r),
    cell: node => moments.map(moment => fillBar(node[moment], r, palette)),
  });
  const outcome = node => badge(OUTCOMES[node.outcome].tone, outcomeText(node));
  const tasks = node => moments.map(moment => formatNumber(node[moment].tasks)).join(' → ');
  const columns = [
    {heading: 'Node', value: node => node.name, cell: nodeCell},
    {heading: 'Outcome', value: node => node.rank, cell: outcome},
    priceColumn(nodes),
    minor({heading: 'Tasks', class: 'number', value: node => node.after.tasks, cell: tasks}),
    ...report.resources.map(resourceColumn),
  ];
  const searchText = node => [node.name, node.zone, node.state, outcomeText(node)].join(' ');
  return new DataTable({noun: 'node', rows: nodes, columns, searchText});
}

function nodesSection(pool, table) {
  const lead =
      pool.hasStart && 'For each resource, the upper bar is before and the lower is after.';
  return {id: 'nodes', tab: 'Nodes', title: 'Node by node', lead, body: table.element};
}

function reasonsSection({nodes}) {
  const rows =
      nodes.filter(node => node.reason).sort((a, b) => b.price - a.price || a.fill - b.fill);
  const sentence = ({reason}) => `${reason[0].toUpperCase()}${reason.slice(1)}.`;
  const columns = [
    textColumn('Node', node => node.name),
    priceColumn(rows),
    proseColumn('Why it stays', node => withCode(sentence(node))),
  ];
  const searchText = node => `${node.name} ${node.reason}`;
  return rows.length > 0 && {
    id: 'reasons',
    tab: 'Why nodes stay',
    title: 'Why the remaining nodes stay',
    lead: 'The dearest and emptiest come first.',
    body: dataTable({noun: 'node', rows, columns, searchText, pageRows: 15}),
  };
}
