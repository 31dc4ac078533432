// One grid of a sweep. The last of its compared axes make the lines of each chart, as many as can
// be told apart, and a menu picks among the values of the others.

const MOST_LINES = 6;
const PLAYERS_AXIS = {
  label: 'Players',
  log: true,
  sampled: true,
  format: value => formatNumber(value)
};
// Its text stays legible in one column of a paper.
const FIGURE_SIZE = {
  width: 520,
  height: 280
};
const COUNTS = ['moves', 'trials', 'migrations'];
const VALUE_NAMES = {
  dims: count => counted(count, 'resource'),
  mixed: answer => answer === 'yes' ? 'mixed nodes' : 'equal nodes',
  spread: factor => factor ? `spread ${factor}` : 'a node each',
  weight: name => `${name} weight`,
  min_gain: share => `gain ${formatRounded(100 * share)}%`,
  tenants: count => counted(count, 'tenant'),
  degree: count => `degree ${count}`,
  max_depth: count => `depth ${count}`,
};

const capitalised = text => text[0].toUpperCase() + text.slice(1);
const formatRatio = ratio => formatNumber(ratio, 3, 3);
const decimalsOf = value => formatNumber(value, 12).split('.')[1]?.length ?? 0;
const formatRatioTick = (ratio, {ticks}) => formatNumber(ratio, 12, mostOf(ticks, decimalsOf));
const formatExponent = exponent => formatNumber(exponent, 2, 2);

function nameOfValues(setting, axes) {
  return axes.map(axis => (VALUE_NAMES[axis] ?? String)(setting[axis])).join(', ');
}

// A panel is {name, lines}, and a line is a series with a name.
function panelsOf({compared, series}) {
  const kinds = axes => new Set(series.map(one => nameOfValues(one.setting, axes))).size;
  let split = 0;
  while (split < compared.length - 1 && kinds(compared.slice(split)) > MOST_LINES) split++;
  const lineAxes = compared.length ? compared.slice(split) : ['rules'];
  const lines = series.map(one => ({...one, name: nameOfValues(one.setting, lineAxes)}));
  const panel = some =>
      ({name: nameOfValues(some[0].setting, compared.slice(0, split)), lines: some});
  return chunksOf(lines, kinds(lineAxes)).map(panel);
}

function describeSamples({samples, repeats}) {
  return `A point is ${counted(samples, 'instance')}` +
      (repeats > 1 ? `, each played ${repeats} times.` : '.');
}

// The statistic is 'median' or 'worst'.
function measureChart(grid, panel, measure, statistic) {
  const seriesOf = line => {
    const known = line.points.filter(point => point[measure]);
    const fit = line.fits[measure]?.[statistic];
    const quartiles = ({tasks, [measure]: of}) => [tasks, of.lower_quartile, of.upper_quartile];
    return {
      name: fit ? `${line.name} (exponent ${formatExponent(fit.exponent)})` : line.name,
      points: known.map(point => [point.tasks, point[measure][statistic]]),
      band: statistic === 'median' ? known.map(quartiles) : [],
    };
  };
  const ratioLabel =
      grid.ratio === 'optimum' ? 'Cost over the optimum' : 'Worst cost over the best';
  const isRatio = measure === 'ratio';
  return lineChart({
    title: `${capitalised(statistic)} ${isRatio ? 'collocation ratio' : measure}`,
    subject: panel.subject,
    footnote:
        describeSamples(grid) + (statistic === 'median' ? ' A band holds the middle half.' : ''),
    savedSize: FIGURE_SIZE,
    x: PLAYERS_AXIS,
    y: isRatio ? {label: ratioLabel, format: formatRatio, formatTick: formatRatioTick} :
                 {label: capitalised(measure), log: true},
    series: panel.lines.map(seriesOf),
  });
}

function trajectoryCharts(panel, position, trajectories) {
  const {tasks} = panel.lines[0].points[position];
  const chart = count => {
    const seriesOf = ({name, points}) => {
      const rows = trajectories.get(points[position].first_run) ?? [];
      return {name, points: rows.map(row => [row[count], row.cost]), marksEndOnly: true};
    };
    return lineChart({
      title: `One run of ${counted(tasks, 'player')}: cost against ${count}`,
      subject: panel.subject,
      footnote: 'A mark shows where a run stopped.',
      savedSize: FIGURE_SIZE,
      x: {label: capitalised(count), whole: true, log: count === 'trials'},
      y: {label: 'Cost an hour', fromZero: true, format: formatMoney},
      series: panel.lines.map(seriesOf),
    });
  };
  return sideBySide(chart('moves'), chart('trials'));
}

// A menu, and under it what `show` makes of the chosen position.
function chooser(label, names, first, show) {
  const shown = html('div', {class: 'stack'}, show(first));
  const onchange = ({target}) => refit(refill(shown, show(target.selectedIndex)));
  const options = names.map((name, i) => html('option', {selected: i === first && ''}, name));
  const menu = html('label', {class: 'chooser'}, label, html('select', {onchange}, options));
  return html('div', {class: 'stack'}, names.length > 1 && menu, shown);
}

function panelCharts(grid, panel, trajectories) {
  const pair = measure => sideBySide(
      ['median', 'worst'].map(statistic => measureChart(grid, panel, measure, statistic)));
  const sizes = panel.lines[0].points.map(point => counted(point.tasks, 'player'));
  const single = position => trajectoryCharts(panel, position, trajectories);
  return [
    ['ratio', ...COUNTS].map(pair), chooser('Single runs of', sizes, sizes.length - 1, single)
  ];
}

const orBlank = format => value => Number.isFinite(value) ? format(value) : '';

function settingColumn({compared}) {
  return compared.length > 0 && textColumn('Setting', row => nameOfValues(row.setting, compared));
}

function exponentTable(grid) {
  const column = count => {
    const fitOf = series => series.fits[count].median;
    const cell = series => present([fitOf(series)?.exponent, fitOf(series)?.standard_error])
                               .map(formatExponent)
                               .join(' ± ');
    return {...numberColumn(capitalised(count), series => fitOf(series)?.exponent), cell};
  };
  const columns = present([settingColumn(grid), COUNTS.map(column)]);
  return dataTable({noun: 'setting', rows: grid.series, columns, rest: 'sweep.json'});
}

function pointTable(grid) {
  const rows =
      grid.series.flatMap(({setting, points}) => points.map(point => ({setting, ...point})));
  const medianColumn = count =>
      numberColumn(capitalised(count), row => row[count]?.median, orBlank(formatNumber));
  const columns = present([
    settingColumn(grid),
    numberColumn('Players', row => row.tasks),
    numberColumn('Runs', row => row.ok),
    numberColumn('Ratio', row => row.ratio?.median, orBlank(formatRatio)),
    numberColumn('Worst ratio', row => row.ratio?.worst, orBlank(formatRatio)),
    COUNTS.map(medianColumn),
  ]);
  const searchText = row => `${nameOfValues(row.setting, grid.compared)} ${row.tasks}`;
  return dataTable({noun: 'point', rows, columns, searchText, rest: 'sweep.json'});
}

function describeGrid(grid) {
  const {setting} = grid.series[0];
  const isFixed = axis => grid.series.every(series => series.setting[axis] === setting[axis]);
  const fixed = Object.keys(setting).filter(isFixed).map(axis => `${axis} ${setting[axis]}`);
  return [
    grid.note && [named(grid.note), ' '],
    describeSamples(grid),
    grid.trace && [' They come from ', named(grid.trace), '.'],
    html('br'),
    html('small', {}, `All have ${fixed.join(', ')}.`),
  ];
}

function gridSection(grid, trajectories) {
  const title = grid.title ?? grid.name;
  const panels =
      panelsOf(grid).map(one => ({...one, subject: present([title, one.name]).join(', ')}));
  const charts = position => panelCharts(grid, panels[position], trajectories);
  const folded = (heading, table) => html('details', {}, html('summary', {}, heading), table);
  const body = html(
      'div', {class: 'stack'}, chooser('Show', panels.map(panel => panel.name), 0, charts),
      folded('Exponents of the medians, with their standard errors', exponentTable(grid)),
      folded('The medians as numbers', pointTable(grid)));
  return {
    id: `grid-${grid.name}`,
    tab: grid.name,
    title: named(title),
    lead: describeGrid(grid),
    body
  };
}
