// The cost against the lower bound, up to now.

const COST_SPANS = [
  ['Since the start', Infinity],
  ['Last day', 86400],
  ['Last hour', 3600],
  ['Last 5 minutes', 300],
  ['Last minute', 60],
];
const TIME_UNITS = [['Days', 86400], ['Hours', 3600], ['Minutes', 60], ['Seconds', 1]];

// The points of the span, with what held at its start and what holds now.
function historyWithin({history, time}, seconds) {
  const start = Math.max(time - seconds, history[0][0]);
  const [, ...first] = history.findLast(([at]) => at <= start), [, ...last] = history.at(-1);
  return [[start, ...first], ...history.filter(([at]) => at > start), [time, ...last]];
}

function liveCostChart(pool, seconds) {
  const points = historyWithin(pool, seconds), span = pool.time - points[0][0];
  const [unitName, unit] = TIME_UNITS.find(([, size]) => span >= 3 * size) ?? TIME_UNITS.at(-1);
  const line = column => points.map(point => [(point[0] - pool.time) / unit, point[column]]);
  return lineChart({
    title: 'Cost against the bound',
    subject: `${pool.pool}, at ${formatClock(pool.time)}`,
    height: 220,
    x: {
      label: `${unitName} ago`,
      format: x => `${formatRounded(-x, 3)} (${formatClock(pool.time + x * unit)})`,
      formatTick: x => x ? formatNumber(-x, 3) : 'now',
    },
    y: {label: 'Cost an hour', fromZero: true, format: formatMoney},
    series: [
      {name: 'Cost', points: line(1), shape: 'step', marksEndOnly: true},
      {name: 'Lower bound', points: line(2), shape: 'step', isGuide: true},
    ],
  });
}

function costPanel() {
  const options = COST_SPANS.map(([label], value) => html('option', {value}, label));
  const picker = html('select', {'aria-label': 'Time shown'}, options);
  const secondsShown = () => COST_SPANS[picker.value][1];
  // Time passing shows only once it comes to a pixel or so.
  const moment = ({history, time}) => {
    const span = Math.min(secondsShown(), time - history[0]?.[0]);
    return Math.floor(time / 2 ** Math.ceil(Math.log2(Math.max(span / 1000, 0.5))));
  };
  const chart = livePart(
      {}, pool => [pool.history.at(-1)?.slice(1), moment(pool), picker.value],
      pool => pool.history.length > 0 ?
          liveCostChart(pool, secondsShown()) :
          html(
              'div', {class: 'card'}, cardHeading('Cost against the bound'),
              html('p', {class: 'note'}, 'This begins once every node has had time to answer.')));
  let latest;
  picker.addEventListener('change', () => chart.update(latest));
  return {
    element: html('div', {id: 'cost'}, chart.element, picker),
    update: pool => chart.update(latest = pool),
  };
}
