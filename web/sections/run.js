// How a result came about: its cost along the way, its options, and why it stopped.

const STOP_REASONS = {
  equilibrium: 'No task had a move left',
  quiet: 'Too many trials in a row failed',
  time_limit: 'The time limit ran out',
  interrupted: 'It was interrupted',
  bound: 'The search met the lower bound',
  stalled: 'The search stopped finding savings',
  cycle: 'Better responses led back to an earlier placement',
};

function wasCutShort(result) {
  return result.stop_reason === 'time_limit' || result.stop_reason === 'interrupted';
}

function cutShortNotice(result) {
  const heading = `${STOP_REASONS[result.stop_reason]}.`;
  return wasCutShort(result) && notice('warning', heading, 'A longer run may save more.');
}

// `points` are [x, cost an hour].
function costChart(result, title, x, points, shape = 'step') {
  const level = [points[0], points.at(-1)].map(([at]) => [at, result.lower_bound]);
  const series = present([
    {name: 'Cost', shape, points},
    !breaksRules(result) && {name: 'Lower bound', shape: 'step', isGuide: true, points: level},
  ]);
  const y = {label: 'Cost an hour', fromZero: true, format: formatMoney};
  return lineChart({title, x, y, series});
}

function runSection({result}) {
  const count = key => key in result ? formatNumber(result[key]) : undefined;
  const money = key => typeof result[key] === 'number' ? formatMoney(result[key]) : undefined;
  const facts = factList('The run', [
    ['Stopped because', STOP_REASONS[result.stop_reason] ?? result.stop_reason],
    ['Took', formatSeconds(result.seconds)],
    ['Equilibrium', result.equilibrium],
    ['Cost with links', money('total_cost')],
    ['Optimum', result.optimum_search && (money('optimum') ?? result.optimum_search.status)],
    ['Ratio to the optimum', result.ratio?.toFixed(4)],
    ['Trials', count('trials')],
    ['Temporary hops', count('hops')],
    ['Rules broken at the start', count('broken_rules_before')],
    ['Processes', count('processes')],
    ['Messages', count('messages')],
    ['Conflicts', count('conflicts')],
    ['Broken deals', count('broken_deals')],
    ['colloc version', result.version],
  ]);
  const body = sideBySide(optionList(result.options), facts);
  return {id: 'options', tab: 'Options', title: 'How this was made', body};
}
