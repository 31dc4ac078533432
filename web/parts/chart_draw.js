// The drawing of a line chart. Its looks are all in attributes, so that it can be saved alone.

const CHART_FONT = {
  size: 12,
  family: 'system-ui, sans-serif'
};
const MOST_MARKED_POINTS = 30;
// Series differ in their marks as well as their colours, for grey print and for the colour-blind.
const MARKS = [
  'm-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0',
  'm-3-3h6v6h-6z',
  'm0-4l4 7h-8z',
  'm0-4.2l4.2 4.2l-4.2 4.2l-4.2-4.2z',
  'm0 4l4-7h-8z',
  'm-1.3-4.2h2.6v2.9h2.9v2.6h-2.9v2.9h-2.6v-2.9h-2.9v-2.6h2.9z',
];
const ruler = html('canvas').getContext('2d');

function textWidth(text) {
  ruler.font = `${CHART_FONT.size}px ${CHART_FONT.family}`;
  return ruler.measureText(text).width;
}

function newDrawing(width, height, label, ...children) {
  const font = {'font-size': CHART_FONT.size, 'font-family': CHART_FONT.family};
  const frame = {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label};
  return svg('svg', {...frame, ...font, fill: 'var(--muted)'}, children);
}

const pixel = ([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function pathThrough(pixels, shape) {
  const corners = (point, i) =>
      shape === 'step' && i ? [[point[0], pixels[i - 1][1]], point] : [point];
  const path = pixels.flatMap(corners).map(pixel).filter((at, i, all) => at !== all[i - 1]);
  return `M${path.join('L')}`;
}

function drawLine(series, pixels) {
  const dashes = series.isGuide && '5 4';
  const pen = {fill: 'none', stroke: series.colour, 'stroke-width': series.isGuide ? 1.25 : 2};
  const d = pathThrough(pixels, series.shape);
  return series.shape !== 'dots' &&
      svg('path', {d, ...pen, 'stroke-linejoin': 'round', 'stroke-dasharray': dashes});
}

function drawMarks(series, pixels) {
  const marksAll = series.shape === 'dots' || series.points.length <= MOST_MARKED_POINTS;
  const marked = series.marksEndOnly ? pixels.slice(-1) : marksAll ? pixels : [];
  const mark = MARKS[series.position % MARKS.length];
  const d = marked.map(at => `M${pixel(at)}${mark}`).join('');
  return marked.length > 0 && !series.isGuide && svg('path', {d, fill: series.colour});
}

function drawSeries(series, plot) {
  const pixels = series.points.map(([x, y]) => [plot.x(x), plot.y(y)]);
  return pixels.length > 0 && [drawLine(series, pixels), drawMarks(series, pixels)];
}

function drawBand({band, shape, colour}, plot) {
  const edge = i => pathThrough(band.map(point => [plot.x(point[0]), plot.y(point[i])]), shape);
  const back = edge(2).slice(1).split('L').reverse().join('L');
  return band.length > 1 && svg('path', {d: `${edge(1)}L${back}Z`, fill: colour, opacity: 0.16});
}

// In as many rows as it takes.
function drawLegend(allSeries, width) {
  const rowHeight = 20, keyWidth = 26;
  let x = 0, y = 8;
  const entry = series => {
    const entryWidth = keyWidth + textWidth(series.name);
    if (x > 0 && x + entryWidth > width) [x, y] = [0, y + rowHeight];
    const key = [drawLine(series, [[x, y], [x + 20, y]]), drawMarks(series, [[x + 10, y]])];
    const name = svg('text', {x: x + keyWidth, y: y + 4, fill: 'var(--text)'}, series.name);
    x += entryWidth + 18;
    return [key, name];
  };
  const entries = allSeries.map(entry);
  return {entries, height: y + rowHeight + 4};
}

const tickText = (axis, scale, value) => (axis.formatTick ?? formatTick)(value, scale);

function drawAxes(chart, plot) {
  const {left, right, top, bottom, xScale, yScale} = plot;
  const upright = x => `M${plot.x(x)} ${top}V${bottom}`;
  const level = y => `M${left} ${plot.y(y)}H${right}`;
  const grid = (xs, ys, opacity) => {
    const d = [...xs.map(upright), ...ys.map(level)].join('');
    return svg('path', {d, opacity, stroke: 'var(--line)', 'shape-rendering': 'crispEdges'});
  };
  const text = (x, y, anchor, words) => svg('text', {x, y, 'text-anchor': anchor}, words);
  const yTitle = text(-(top + bottom) / 2, 11, 'middle', chart.y.label);
  return [
    grid(xScale.minorTicks, yScale.minorTicks, 0.4),
    grid(xScale.ticks, yScale.ticks, 1),
    xScale.ticks.map(x => text(plot.x(x), bottom + 18, 'middle', tickText(chart.x, xScale, x))),
    yScale.ticks.map(y => text(left - 8, plot.y(y) + 4, 'end', tickText(chart.y, yScale, y))),
    text((left + right) / 2, bottom + 38, 'middle', chart.x.label),
    svg('g', {transform: 'rotate(-90)'}, yTitle),
  ];
}

// Where the data go: the edges, the scales, and functions from values to pixels.
function layOutPlot(chart, width, top) {
  const points = chart.series.flatMap(series => [...series.points, ...series.band]);
  const bottom = chart.height - 44;
  const yScale = scaleFor(chart.y, points.flatMap(point => point.slice(1)), (bottom - top) / 34);
  const left = 28 + mostOf(yScale.ticks, y => textWidth(tickText(chart.y, yScale, y)));
  const xScaleWith = tickWidth =>
      scaleFor(chart.x, points.map(([x]) => x), Math.max((width - left) / tickWidth, 2));
  const draft = xScaleWith(60);
  const xScale = xScaleWith(
      Math.max(60, 24 + mostOf(draft.ticks, x => textWidth(tickText(chart.x, draft, x)))));
  const right = width - 6 - textWidth(tickText(chart.x, xScale, xScale.most)) / 2;
  const x = value => left + (right - left) * xScale.share(value);
  const y = value => bottom - (bottom - top) * yScale.share(value);
  return {left, right, top, bottom, xScale, yScale, x, y};
}

function drawChart(chart, width) {
  const legend = drawLegend(chart.series, width);
  const height = chart.height + legend.height;
  const plot = layOutPlot({...chart, height}, width, legend.height);
  const drawing = newDrawing(
      width, height, chart.title, legend.entries, drawAxes(chart, plot),
      chart.series.map(series => drawBand(series, plot)),
      chart.series.map(series => drawSeries(series, plot)));
  return {drawing, plot};
}
