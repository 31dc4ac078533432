// One game, as `colloc sim` or `colloc swarm` played it.

const EQUILIBRIA = {
  exact: 'No task has a valid move left.',
  heuristic: 'The solver finds no move for any task.',
  none: 'It is not known to be an equilibrium.',
};

function trajectorySection({report: {trajectory}, result}) {
  const against = key => trajectory.map(point => [point[key], point.cost]);
  const migrations = {label: 'Migrations', whole: true};
  return trajectory.length > 1 && {
    id: 'trajectory',
    tab: 'Cost',
    title: 'The cost along the way',
    body: sideBySide(
        costChart(result, 'Cost over time', {label: 'Seconds', fromZero: true}, against('seconds')),
        costChart(result, 'Cost against migrations', migrations, against('migrations'))),
  };
}

function gamePage(report) {
  const pool = poolOf(report), {result} = report, nodes = nodeTable(pool);
  const placed = counted(result.tasks - result.unplaced.length, 'task');
  const players = `${counted(pool.tenants.length, 'tenant')} made ${counted(result.moves, 'move')}`;
  const rules = `under the rules “${result.options.rules}”`;
  return {
    label: 'Game',
    headline: `${placed} ended on ${counted(result.nodes_used, 'node')}`,
    summary: `${players} ${rules}, in ${formatSeconds(result.seconds)}. ` +
        EQUILIBRIA[result.equilibrium],
    top: overview(pool, 'move', cutShortNotice(result)),
    sections: [
      problemsSection(pool),
      trajectorySection(pool),
      fillSection(pool, nodes),
      billsSection(pool),
      nodesSection(pool, nodes),
      movesSection(pool, 'Arrivals are listed too, though they are not migrations.'),
      runSection(pool),
    ],
  };
}
