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

function jobNotices(result) {
  const swaps = result.simultaneous_deals?.length;
  const stranded = Object.values(result.jobs ?? {}).filter(job => !job.embedded).length;
  return [
    result.cycle &&
        notice(
            'warning', `${STOP_REASONS.cycle}.`,
            `The last ${counted(result.cycle.length, 'move')} could go round for ever.`),
    stranded > 0 && notice('bad', `${counted(stranded, 'job is', 'jobs are')} not embedded.`),
    swaps > 0 &&
        notice(
            'warning', `${counted(swaps, 'move has', 'moves have')} no safe order.`,
            'Tasks of a job trade places at once, for want of a spare node.'),
    result.links &&
        notice(
            'warning', `Links add ${formatMoney(result.link_cost)} an hour.`,
            'The charts of cost along the way count them; the other figures are for nodes.'),
  ];
}

function cycleSection({result: {cycle}}) {
  const stepsOf = turn => turn.steps.map(step => `${step.task}: ${step.from} → ${step.to}`);
  const columns = [
    textColumn('Deal', turn => String(turn.deal)),
    textColumn('Job', turn => turn.job),
    textColumn('Pays', turn => `${turn.cost_before.toFixed(4)} → ${turn.cost.toFixed(4)}`),
    proseColumn('By moving', turn => stepsOf(turn).join(', ')),
  ];
  const searchText = turn => `${turn.job} ${stepsOf(turn)}`;
  return cycle && {
    id: 'cycle',
    tab: 'Cycle',
    title: 'The moves that go round',
    body: dataTable({noun: 'move', rows: cycle, columns, searchText, rest: 'result.json'}),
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
    top: overview(pool, 'move', cutShortNotice(result), ...jobNotices(result)),
    sections: [
      problemsSection(pool),
      cycleSection(pool),
      trajectorySection(pool),
      fillSection(pool, nodes),
      billsSection(pool),
      nodesSection(pool, nodes),
      movesSection(pool, 'Arrivals are listed too, though they are not migrations.'),
      runSection(pool),
    ],
  };
}
