// A line chart, with values under the pointer and a button that saves it.
//
// lineChart({title, subject, footnote, x, y, series, height, savedSize})
//   subject   what the page around it says that it is of; a saved figure has it under its title
//   footnote  how it was measured; a saved figure has it at its foot
//   savedSize {width, height} of a saved figure; by default it is wide and low
//   An axis:  {label, log, sampled, fromZero, whole, format, formatTick}, of which only `label` is
//   needed.
//             `whole` keeps ticks on whole numbers. A log axis leaves out what is not above zero.
//             With `sampled`, its ticks are where the points are.
//   A series: {name, points: [[x, y], ...]} in order of x, and perhaps
//             shape    'line', 'step' (a value holds until the next) or 'dots' (no line)
//             band     [[x, low, high], ...], shaded behind it
//             isGuide  a bound or a fit: dashed, and with no marks
//             marksEndOnly  a mark on the last point, and on no other
//             colour   by default the next of the palette, or grey for a guide

function lineChart(chart) {
  const isShown = ([x, ...ys]) => fitsAxis(chart.x, x) && ys.every(y => fitsAxis(chart.y, y));
  let taken = 0;
  const series = chart.series.map(one => {
    const position = one.isGuide ? 0 : taken++;
    const colour = one.colour ?? (one.isGuide ? 'var(--muted)' : paletteColour(position));
    const points = one.points.filter(isShown), band = (one.band ?? []).filter(isShown);
    return {...one, position, colour, points, band};
  });
  const prepared = {height: 250, ...chart, series};
  const saved = {...prepared, width: SAVED_WIDTH_PX, ...chart.savedSize};
  const save = () => saveFigure(chart, drawChart(saved, saved.width).drawing);
  const caption = html(
      'figcaption', {}, html('h3', {}, chart.title),
      html('button', {class: 'quiet', onclick: save}, 'Save as SVG'));
  const draw = ({width}) => withReadings(prepared, drawChart(prepared, width));
  return html('figure', {class: 'card chart'}, caption, fitted('plot', draw));
}

function fitsAxis(axis, value) {
  return Number.isFinite(value) && (!axis.log || value > 0);
}

// What a series is worth at x, if it says.
function readingOf(series, x) {
  const {points} = series;
  if (series.shape === 'step' && points.length && x <= points.at(-1)[0])
    return points.findLast(point => point[0] <= x)?.[1];
  return points.find(point => point[0] === x)?.[1];
}

function describeReading(chart, {series, y}, x) {
  const format = chart.y.format ?? formatRounded;
  const band = series.band.find(point => point[0] === x);
  const spread = band ? ` (${format(band[1])} to ${format(band[2])})` : '';
  return {colour: series.colour, label: series.name, value: format(y) + spread};
}

// The pointer, or the arrow keys, pick the nearest x that has a point.
function withReadings(chart, {drawing, plot}) {
  const all = chart.series.flatMap(series => series.points.map(([x]) => x));
  const stops = [...new Set(all)].sort((a, b) => a - b);
  const cursor = svg('g');
  let current = -1;
  const show = stop => {
    current = clamp(stop, 0, stops.length - 1);
    const x = stops[current], cx = plot.x(x);
    const readings = chart.series.map(series => ({series, y: readingOf(series, x)}))
                         .filter(({y}) => y !== undefined);
    const dot = ({series, y}) =>
        svg('circle', {cx, cy: plot.y(y), r: 4.5, fill: series.colour, stroke: 'var(--card)'});
    const rule = svg('path', {d: `M${cx} ${plot.top}V${plot.bottom}`, stroke: 'var(--muted)'});
    refill(cursor, rule, readings.map(dot));
    const at = new DOMPoint(cx, plot.y(readings[0].y)).matrixTransform(drawing.getScreenCTM());
    const heading = `${chart.x.label}: ${(chart.x.format ?? formatRounded)(x)}`;
    const rows = readings.map(reading => describeReading(chart, reading, x));
    showTooltip({clientX: at.x, clientY: at.y}, heading, rows);
  };
  const hide = () => {
    refill(cursor);
    hideTooltip();
  };
  const onpointermove = event => {
    const pointer = pointIn(drawing, event);
    show(stops.indexOf(bestOf(stops, x => Math.abs(plot.x(x) - pointer.x))));
  };
  const onkeydown = ({key}) => {
    if (key === 'ArrowLeft' || key === 'ArrowRight') show(current + (key === 'ArrowLeft' ? -1 : 1));
  };
  const listeners = {tabindex: 0, onpointermove, onkeydown, onpointerleave: hide, onblur: hide};
  return stops.length ? furnish(drawing, listeners, [cursor]) : drawing;
}
