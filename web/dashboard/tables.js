// The two tables at the foot: tasks that wait, and every node.

// It keeps its search and its order while the rows change. `tableOf` is as for dataTable.
function liveTable(id, title, factsOf, tableOf) {
  const box = html('div'), note = html('p', {class: 'note'});
  const element = html('section', {id}, html('h2', {}, title), box, note);
  let table, drawn, drawnShape;
  const update = pool => {
    const facts = JSON.stringify(factsOf(pool));
    if (facts === drawn || isInHand(box)) return;
    drawn = facts;
    const next = tableOf(pool),
          shape = `${next.rows.length} ${JSON.stringify(pool.palette.layers)}`;
    element.hidden = next.rows.length === 0;
    refill(note, next.note);
    if (shape === drawnShape) return table.replaceRows(next.rows);
    drawnShape = shape;
    table = new DataTable(next);
    refit(refill(box, table.element));
  };
  const reveal = name => table.reveal(table.table.rows.find(row => row.name === name));
  return {element, update, reveal};
}

function waitingPanel() {
  const demandOf = ({demand}) => Object.entries(demand)
                                     .filter(([, amount]) => amount > 0)
                                     .map(([name, amount]) => `${name} ${formatQuantity(amount)}`)
                                     .join(', ');
  const tableOf = ({waiting_tasks: rows, waiting}) => ({
    noun: 'task',
    rows,
    pageRows: 10,
    columns: [
      textColumn('Task', row => row.task),
      textColumn('Tenant', row => row.tenant),
      minor(textColumn('Demand', demandOf)),
      proseColumn('Why', row => withCode(row.reason ?? 'it is about to be placed')),
    ],
    note: waiting > rows.length &&
        `And ${
              formatNumber(
                  waiting - rows.length)} more. A tenant’s “colloc status” lists all of its own.`,
  });
  return liveTable('waiting', 'Waiting tasks', pool => [pool.waiting_tasks, pool.waiting], tableOf);
}

// [tone, text], the gravest first.
function standingOf(node) {
  if (node.isSilent) return ['bad', `Silent since ${formatClock(node.silent_since)}`];
  if (node.isOff) return ['faint', 'Drained and off'];
  if (node.unwell) return ['bad', 'Cannot write'];
  if (node.state === null) return ['faint', 'Not heard from yet'];
  if (node.state !== 'on') return ['warning', node.state[0].toUpperCase() + node.state.slice(1)];
  return node.tasks ? ['good', 'In use'] : node.isSpare ? ['warning', 'Spare'] : ['faint', 'Empty'];
}

function nodesPanel() {
  const gravity = node => ['bad', 'warning', 'good', 'faint'].indexOf(standingOf(node)[0]);
  const tableOf = ({nodes, resources, palette}) => {
    const fillColumn = (name, r) => ({
      heading: name,
      value: node => fillOf([node], r),
      cell: node => fillBar(node, r, palette),
      class: r > 0 ? 'bars minor' : 'bars',
    });
    const columns = [
      textColumn('Node', node => node.name),
      {heading: 'State', value: gravity, cell: node => badge(...standingOf(node))},
      minor(numberColumn(
          'Price', node => node.price, moneyColumnFormat(nodes.map(node => node.price)))),
      minor(numberColumn('Tasks', node => node.tasks)),
      ...resources.map(fillColumn),
    ];
    const searchText = node => `${node.name} ${standingOf(node)[1]}`;
    const rows = nodes.toSorted((a, b) => gravity(a) - gravity(b));
    return {noun: 'node', rows, columns, searchText, rest: 'the dashboard'};
  };
  return liveTable('nodes', 'Nodes', pool => [pool.nodes, pool.palette.layers], tableOf);
}
