// Policies side by side over time, from `colloc arrivals`.

const replayName = ({policy, rules}) => rules === 'none' ? policy : `${policy} with ${rules}`;
const formatMeanCost = cost => cost < 10 ? formatNumber(cost, 4, 4) : formatNumber(cost, 2, 2);
const formatExcess = ratio => ratio === null ? '–' : formatPercent(ratio - 1);

// The largest unit of which the replay lasts a few.
function replayUnit({start, end}) {
  const units = [['Days', 86400], ['Hours', 3600], ['Minutes', 60]];
  const [label, seconds] = units.find(([, size]) => end - start >= 3 * size) ?? ['Seconds', 1];
  return {label, seconds};
}

// One for each set of rules, as a policy keeps its colour in both.
function replayCharts({result, series}, {title, y, valueOf, withBound}) {
  const unit = replayUnit(result);
  const pointsOf = (row, value) => {
    const points = series.filter(slice => slice.policy === row.policy && slice.rules === row.rules)
                       .map(slice => [(slice.seconds - result.start) / unit.seconds, value(slice)]);
    const end = (result.end - result.start) / unit.seconds;
    return [...points, ...points.slice(-1).map(([, last]) => [end, last])];
  };
  const chart = rules => {
    const rows = result.policies.filter(row => row.rules === rules);
    const line = row => ({name: row.policy, shape: 'step', points: pointsOf(row, valueOf)});
    // Bounds differ only where tasks waited, and the highest is that of the most tasks.
    const bound = pointsOf(bestOf(rows, row => -row.mean_lower_bound), slice => slice.lower_bound);
    const guide = withBound && {name: 'Lower bound', shape: 'step', isGuide: true, points: bound};
    return lineChart({
      title: `${title}, ${rules === 'none' ? 'with no migrations' : `with ${rules}`}`,
      x: {label: unit.label},
      y,
      height: 340,
      series: present([...rows.map(line), guide]),
    });
  };
  return sideBySide([...new Set(result.policies.map(row => row.rules))].map(chart));
}

function replayCostSection(report) {
  const y = {label: 'Cost an hour', format: formatMeanCost};
  return {
    id: 'cost',
    tab: 'Cost',
    title: 'Cost over time',
    lead: 'Each step is the mean over its time. No placement costs less than the bound.',
    body: replayCharts(report, {title: 'Cost', y, valueOf: slice => slice.cost, withBound: true}),
  };
}

function replayExcessSection(report) {
  const percent = share => `${formatRounded(100 * share, 3)}%`;
  const y = {label: 'Above the bound', format: percent, formatTick: percent};
  const valueOf = slice => slice.cost / slice.lower_bound - 1;
  // A log scale has no place for a policy that meets the bound.
  y.log = report.series.every(slice => valueOf(slice) > 0);
  return report.result.mean_lower_bound > 0 && {
    id: 'excess',
    tab: 'Excess',
    title: 'How far above the bound',
    lead: 'Part of the gap may be the bound’s own.',
    body: replayCharts(report, {title: 'Excess', y, valueOf}),
  };
}

function replayWaitingSection(report) {
  const y = {label: 'Tasks', fromZero: true};
  return report.result.policies.some(row => row.refusals > 0) && {
    id: 'waiting',
    tab: 'Waiting',
    title: 'Tasks that wait for room',
    body: replayCharts(report, {title: 'Waiting', y, valueOf: slice => slice.waiting}),
  };
}

function policiesSection({policies}) {
  const columns = [
    textColumn('Policy', replayName),
    numberColumn('Mean cost/h', row => row.mean_cost, formatMeanCost),
    numberColumn('Above the bound', row => row.ratio, formatExcess),
    minor(numberColumn('Peak nodes', row => row.peak_nodes_used)),
    minor(numberColumn('Refusals', row => row.refusals)),
    minor(numberColumn('Never placed', row => row.never_placed)),
    numberColumn('Migrations', row => row.migrations),
  ];
  const body = dataTable({noun: 'replay', rows: policies, columns, rest: 'result.json'});
  return {id: 'policies', tab: 'Policies', title: 'Policy by policy', body};
}

function arrivalsPage(report) {
  const {result} = report, {moments, spans} = result.bound, unit = replayUnit(result);
  const length = formatRounded((result.end - result.start) / unit.seconds, 3);
  const cost = formatMeanCost(result.mean_cost), count = result.policies.length;
  const refused = result.policies.filter(row => row.refusals > 0).map(replayName);
  const perArrival = formatRounded(result.migrations_per_arrival ?? 0, 2);
  return {
    label: 'Arrivals',
    headline: count > 1 ? `${replayName(result)} does best, at ${cost} an hour` :
                          `${replayName(result)} costs ${cost} an hour`,
    summary: `${counted(result.arrivals, 'arrival')} over ${length} ${unit.label.toLowerCase()}.`,
    top: [
      refused.length > 0 &&
          notice(
              'warning', `Tasks waited for room under ${refused.join(', ')}.`,
              'A task that waits is left out of the cost and of the bound.'),
      tiles(
          {label: 'Mean cost', value: cost, detail: 'an hour'}, {
            label: 'Mean lower bound',
            value: formatMeanCost(result.mean_lower_bound),
            detail: spans < moments ? `solved in ${counted(spans, 'span')}` :
                                      'solved after every change',
          },
          {label: 'Above the bound', value: formatExcess(result.ratio), detail: 'on average'}, {
            label: 'Migrations',
            value: formatNumber(result.migrations),
            detail: `${perArrival} an arrival`,
          }),
    ],
    sections: [
      replayCostSection(report),
      replayExcessSection(report),
      replayWaitingSection(report),
      policiesSection(result),
      {id: 'options', tab: 'Options', title: 'How this was made', body: optionList(result.options)},
    ],
  };
}
