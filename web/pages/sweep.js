// Grids of experiments, from `colloc sweep`.

function sweepFailuresSection({failures, cut_short, failed}) {
  const columns = [
    numberColumn('Run', failure => failure.run, String),
    textColumn('Grid', failure => failure.grid),
    numberColumn('Players', failure => failure.tasks),
    textColumn('Status', failure => failure.status),
    proseColumn('Why', failure => named(failure.error ?? '')),
  ];
  return failures.length > 0 && {
    id: 'failures',
    tab: 'Not ok',
    title: 'Runs that are not ok',
    lead: failures.length < cut_short + failed && `The first ${failures.length}; runs.csv has all.`,
    body: dataTable({noun: 'run', rows: failures, columns, rest: 'runs.csv'}),
  };
}

function sweepNotices({grids, failed, cut_short, pending}) {
  const runsWere = count => counted(count, 'run was', 'runs were');
  const skipped = grid => notice(
      'warning', `The grid ${grid.name} was skipped.`, 'Its trace, ', named(grid.trace),
      ', was not there.');
  return [
    failed > 0 && notice('bad', `${counted(failed, 'run')} failed.`, 'No figure counts such runs.'),
    cut_short > 0 &&
        notice(
            'warning', `${runsWere(cut_short)} cut short.`,
            'No figure counts such runs, so moves and trials may come out too low.'),
    pending > 0 &&
        notice('warning', `${runsWere(pending)} not played.`, 'The same command plays them.'),
    grids.filter(grid => grid.skipped).map(skipped),
  ];
}

// From the number of a run to its points.
function trajectoriesByRun(rows) {
  const byRun = new Map();
  for (const row of rows) (byRun.get(row.run) ?? byRun.set(row.run, []).get(row.run)).push(row);
  return byRun;
}

function sweepPage({result, trajectories}) {
  const grids = result.grids.filter(grid => !grid.skipped), byRun = trajectoriesByRun(trajectories);
  return {
    label: 'Sweep',
    headline: result.title ?? `${counted(result.runs, 'run')} of the collocation game`,
    summary: `${counted(result.ok, 'run')} in ${counted(grids.length, 'grid')}, which took ` +
        `${formatSeconds(result.cpu_seconds)} of CPU. Each task is a player. A band holds the ` +
        'middle half of the runs, and an exponent is the slope of a line fitted on log axes.',
    top: sweepNotices(result),
    sections: [sweepFailuresSection(result), grids.map(grid => gridSection(grid, byRun))],
  };
}
