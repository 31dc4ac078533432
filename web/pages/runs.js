// Many seeds of one game, from `colloc sim --runs`.

function spreadSection({result, runs}) {
  const costs = runs.map(run => run.cost).sort((a, b) => a - b);
  const cost = {label: 'Cost an hour', format: formatMoney};
  const percent = share => formatPercent(share, 0);
  const shares = new Map(costs.map((value, i) => [value, (i + 1) / costs.length]));
  const distribution = lineChart({
    title: 'Runs that end at or below a cost',
    x: cost,
    y: {label: 'Share of runs', fromZero: true, format: percent, formatTick: percent},
    series: [{name: 'Runs', shape: 'step', points: [...shares]}],
  });
  const points = runs.map(run => [run.migrations, run.cost]).sort(([a], [b]) => a - b);
  const mean = [points[0], points.at(-1)].map(([x]) => [x, result.mean_cost]);
  const scatter = lineChart({
    title: 'Cost against migrations',
    x: {label: 'Migrations', whole: true},
    y: cost,
    series: [
      {name: 'A run', shape: 'dots', points},
      {name: 'Mean cost', shape: 'step', isGuide: true, points: mean},
    ],
  });
  const body = sideBySide(distribution, scatter);
  return {id: 'spread', tab: 'Spread', title: 'How much the seed matters', body};
}

function failuresSection({failures}) {
  const columns = [
    numberColumn('Seed', failure => failure.seed, String),
    proseColumn('Violation', failure => failure.violation),
  ];
  return failures.length > 0 && {
    id: 'failures',
    title: 'Broken promises',
    body: dataTable({noun: 'run', rows: failures, columns, rest: 'runs.json'}),
  };
}

function faultsSection({faults, recoveries}) {
  const list = (title, counts) =>
      factList(title, Object.entries(counts).map(([name, count]) => [name, formatNumber(count)]));
  return faults && {
    id: 'faults',
    tab: 'Faults',
    title: 'What went wrong, and what mended it',
    lead: 'Times in all runs together.',
    body: sideBySide(list('Faults', faults), list('Recoveries', recoveries)),
  };
}

function runListSection({result, runs}) {
  const columns = present([
    numberColumn('Seed', run => run.seed, String),
    numberColumn('Cost/h', run => run.cost, moneyColumnFormat(runs.map(run => run.cost))),
    numberColumn('Trials', run => run.trials),
    numberColumn('Moves', run => run.moves),
    numberColumn('Migrations', run => run.migrations),
    result.faults && numberColumn('Messages', run => run.messages),
    numberColumn('Seconds', run => run.seconds, seconds => formatNumber(seconds, 4, 4)),
    textColumn('Stopped by', run => run.stop_reason),
    textColumn('Equilibrium', run => run.equilibrium),
  ]);
  const searchText = run => `${run.seed} ${run.stop_reason} ${run.equilibrium}`;
  const body = dataTable({noun: 'run', rows: runs, columns, searchText, rest: 'runs.csv'});
  return {id: 'runs', tab: 'Runs', title: 'Run by run', body};
}

function runsPage(report) {
  const {result, runs} = report, failed = result.failures.length;
  const least = formatMoney(result.min_cost), most = formatMoney(result.max_cost);
  const seedOf = cost => `seed ${bestOf(runs, run => Math.abs(run.cost - cost)).seed}`;
  const migrations = formatRounded(sumOf(runs, run => run.migrations) / runs.length, 3);
  return {
    label: 'Runs',
    headline: `${counted(result.runs, 'run')} ended at ` +
        `${least === most ? least : `${least} to ${most}`} an hour`,
    summary: `One game, played from different seeds in ${formatSeconds(result.seconds)}.`,
    top: [
      failed > 0 && notice('bad', `${counted(failed, 'run')} broke a promise.`),
      result.cut_short > 0 &&
          notice('warning', `${counted(result.cut_short, 'run was', 'runs were')} cut short.`),
      tiles(
          {label: 'Least cost', value: least, detail: seedOf(result.min_cost)},
          {label: 'Mean cost', value: formatMoney(result.mean_cost), detail: 'an hour'},
          {label: 'Most cost', value: most, detail: seedOf(result.max_cost)},
          {label: 'Migrations', value: migrations, detail: 'in the mean run'}),
    ],
    sections: [
      failuresSection(result),
      spreadSection(report),
      faultsSection(result),
      runListSection(report),
      {id: 'options', tab: 'Options', title: 'How this was made', body: optionList(result.options)},
    ],
  };
}
