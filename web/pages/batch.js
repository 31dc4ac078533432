// Cost against delay, from `colloc batch`.

const batchPolicyName = row => row.work_stealing ? `${row.policy}, stealing` : row.policy;
const formatBatchExcess = ratio => ratio === null ? '–' : formatPercent(ratio - 1);

function batchSetting({epsilon, idle_timeout}) {
  if (epsilon !== null) return `ε = ${formatNumber(epsilon, 6)}`;
  return idle_timeout === null ? '' : `after ${formatSeconds(idle_timeout)}`;
}

const batchReplayName = row => `${batchPolicyName(row)} ${batchSetting(row)}`.trim();

function tradeoffChart({replays}, title, delayOf) {
  const isSpread = values =>
      values.every(value => value > 0) && Math.max(...values) > 20 * Math.min(...values);
  const percent = share => `${formatRounded(100 * share, 3)}%`;
  const excessOf = row => (row.cost - row.lower_bound) / (row.lower_bound || 1);
  const seriesOf = name => ({
    name,
    shape: name === 'idle-timeout' ? 'dots' : 'line',
    points: replays.filter(row => batchPolicyName(row) === name)
                .map(row => [delayOf(row), excessOf(row)])
                .sort(([a, first], [b, second]) => a - b || first - second),
  });
  const axis = valueOf => isSpread(replays.map(valueOf)) ? {log: true} : {fromZero: true};
  return lineChart({
    title,
    x: {label: 'Delay in seconds', ...axis(delayOf)},
    y: {label: 'Cost above the bound', format: percent, formatTick: percent, ...axis(excessOf)},
    height: 340,
    series: [...new Set(replays.map(batchPolicyName))].map(seriesOf),
  });
}

function tradeoffSection(result) {
  return {
    id: 'tradeoff',
    tab: 'Cost and delay',
    title: 'Cost against delay',
    lead: 'Each mark is one replay. Lower is cheaper, and further left is sooner.',
    body: sideBySide([
      tradeoffChart(result, 'Worst delay', row => row.max_delay),
      tradeoffChart(result, 'Mean delay', row => row.mean_delay),
    ]),
  };
}

function batchReplaysSection({replays}) {
  const columns = [
    textColumn('Policy', batchReplayName),
    minor(numberColumn('Machine-seconds', row => row.cost)),
    numberColumn('Above the bound', row => row.ratio, formatBatchExcess),
    minor(numberColumn('Mean delay', row => row.mean_delay, formatSeconds)),
    minor(numberColumn('99th percentile', row => row.p99_delay, formatSeconds)),
    numberColumn('Worst delay', row => row.max_delay, formatSeconds),
    minor(numberColumn('Machines started', row => row.machines)),
  ];
  const body = dataTable({noun: 'replay', rows: replays, columns, rest: 'result.json'});
  return {id: 'replays', tab: 'Replays', title: 'Replay by replay', body};
}

function batchHeadline(result) {
  const name = batchReplayName(result), limit = result.options.max_delay;
  if (!result.within_max_delay) return `No replay keeps delays within ${formatSeconds(limit)}`;
  if (limit !== null) return `${name} is cheapest within ${formatSeconds(limit)}`;
  return result.replays.length > 1 ? `${name} is cheapest` :
                                     `${name} costs ${formatNumber(result.cost)} machine-seconds`;
}

function batchPage({result}) {
  const {options, jobs_without_run_time: untimed, wide_jobs: wide} = result;
  const wideAs = options.wide_jobs === 'split' ? 'a job for each processor' : 'one job';
  return {
    label: 'Batch',
    headline: batchHeadline(result),
    summary: present([
               `${counted(result.jobs, 'job')}, with a setup of ${formatSeconds(options.setup)}.`,
               wide > 0 && `On several processors: ${formatNumber(wide)}, each run as ${wideAs}.`,
               untimed > 0 && `Left out, with no run time: ${formatNumber(untimed)}.`,
             ]).join(' '),
    top: [tiles(
        {label: 'Cost', value: formatNumber(result.cost), detail: 'machine-seconds'}, {
          label: 'Above the bound',
          value: formatBatchExcess(result.ratio),
          detail: `of ${formatNumber(result.lower_bound)}`,
        },
        {
          label: 'Worst delay',
          value: formatSeconds(result.max_delay),
          detail: `${formatSeconds(result.mean_delay)} on average`,
        },
        {
          label: 'Machines started',
          value: formatNumber(result.machines),
          detail: `at most ${formatNumber(result.peak_machines)} on at once`,
        })],
    sections: [
      tradeoffSection(result),
      batchReplaysSection(result),
      {id: 'options', tab: 'Options', title: 'How this was made', body: optionList(options)},
    ],
  };
}
