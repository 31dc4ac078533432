// The rows of moves.csv, in order.

function movesSection({report, palette}, lead) {
  const nodeName = node => node === null ? '' : report.nodes[node].name;
  const rows = report.moves.map(
      ([deal, kind, task, tenant, from, to], i) =>
          ({step: i + 1, deal, kind, task, tenant, from, to}));
  const lastToLeave = new Map(rows.map(move => [move.from, move]));
  const frees = move => !report.moves_left_out && report.nodes[move.from]?.after.tasks === 0 &&
      lastToLeave.get(move.from) === move;
  const tenant =
      move => [swatch(palette.colourOf(move.tenant)), named(report.tenants[move.tenant])];
  const source =
      move => [named(nodeName(move.from)), frees(move) && [' ', badge('good', 'now empty')]];
  const columns = [
    {heading: 'Deal', class: 'number', cell: (move, starts) => starts && html('b', {}, move.deal)},
    {heading: 'Step', class: 'number minor', cell: move => formatNumber(move.step)},
    {heading: 'Task', class: 'wraps', cell: move => named(move.task)},
    {heading: 'Tenant', class: 'minor', cell: tenant},
    {heading: 'From', class: 'wraps', cell: source},
    {heading: 'To', class: 'wraps', cell: move => named(nodeName(move.to))},
    {heading: 'Kind', cell: move => move.kind},

  ];
  const searchText =
      ({task,
        tenant,
        from,
        to,
        kind}) => [task, report.tenants[tenant], nodeName(from), nodeName(to), kind].join(' ');
  const startsGroup = (move, previous) => move.deal !== previous.deal;
  const cut = report.moves_left_out > 0 &&
      ` These are the first; moves.csv has ${formatNumber(report.moves_left_out)} more.`;
  return rows.length > 0 && {
    id: 'moves',
    tab: 'Moves',
    title: 'The moves, in order',
    lead: [lead, cut],
    body: dataTable({noun: 'step', rows, columns, searchText, startsGroup, rest: 'moves.csv'}),
  };
}
