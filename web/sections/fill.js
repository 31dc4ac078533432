// Every node's fill before and after: at a glance, and then node by node.

const MOMENT_LABELS = {
  before: 'Before',
  after: 'After'
};

// Brackets under a strip, that say what becomes of each stretch of its nodes.
function outcomeRuler(nodes, stripWidth) {
  const width = Math.min(stripWidth, nodes.length * WIDEST_COLUMN_PX);
  const stretch = ([outcome, {label, tone}]) => {
    const count = nodes.filter(node => node.outcome === outcome).length;
    const text = `${label}: ${formatNumber(count)}`;
    const fits = words => textWidth(words) + 4 < width * count / nodes.length;
    const look = {class: tone, title: text, style: {flexGrow: count}};
    return count > 0 && html('span', look, [text, formatNumber(count)].find(fits));
  };
  const style = {width: `${100 * width / stripWidth}%`};
  return html('div', {class: 'outcomes', style}, Object.entries(OUTCOMES).map(stretch));
}

function resourcePanel(pool, nodes, resource, {palette, width, onpick}) {
  const name = pool.report.resources[resource];
  const strip = moment => {
    const loads = nodes.map(node => node[moment]), used = loads.filter(load => load.tasks);
    const fill = `${formatPercent(fillOf(used, resource), 0)} full`;
    const summary = `${counted(used.length, 'node')}, ${fill}`;
    const label = `${name} ${moment}: ${summary}`, hasNames = moment === 'after';
    return [
      html('p', {}, html('b', {}, MOMENT_LABELS[moment]), summary),
      fillStrip({loads, resource, palette, width, label, hasNames, onpick}),
    ];
  };
  const ruler = outcomeRuler(nodes, width);
  return html('div', {class: 'panel'}, html('h3', {}, named(name)), pool.moments.map(strip), ruler);
}

// Resources stand side by side, as long as each node keeps a column that can be named.
function fillPanels(pool, nodes, {palette, width, onpick}) {
  const gap = 28, count = pool.report.resources.length;
  const fitting = Math.floor((width + gap) / (Math.max(nodes.length * 13, 190) + gap));
  const across = Math.ceil(count / Math.ceil(count / clamp(fitting, 1, count)));
  const look = {palette, onpick, width: (width + gap) / across - gap};
  const panels = pool.report.resources.map((_, r) => resourcePanel(pool, nodes, r, look));
  const style = {gridTemplateColumns: `repeat(${across}, minmax(0, 1fr))`, columnGap: `${gap}px`};
  const size = nodesPerColumn(nodes.length, look.width), idle = pool.nodes.length - nodes.length;
  const notes = present([
    pool.countOf('spare') > 0 && 'A tinted column is a spare: empty, but kept on.',
    size > 1 && `Each column is ${size} nodes together.`,
    idle > 0 && `Not drawn: ${counted(idle, 'node')}, empty throughout.`,
    pool.report.resources.some((_, r) => nodes.some(node => isOverfull(node.before, r))) &&
        'A red cap marks a node that is over its capacity.',
  ]);
  return [
    paletteLegend(palette),
    html('div', {class: 'panels', style}, panels),
    notes.length > 0 && html('p', {class: 'note'}, notes.join(' ')),
  ];
}

// With more tenants than colours, any one can be picked out.
function tenantPicker({report, palette}, onpalette) {
  const onchange = ({target: {value}}) =>
      onpalette(value ? tenantPalette(report.tenants, [Number(value)]) : palette);
  const options = report.tenants.map((name, value) => html('option', {value}, name))
                      .sort((a, b) => collator.compare(a.text, b.text));
  const all = html('option', {value: ''}, 'Colour the largest tenants');
  return html('select', {'aria-label': 'Tenant to colour', onchange}, all, options);
}

function fillSection(pool, nodeTable) {
  const nodes = pool.nodes.filter(node => node.outcome !== 'idle');
  const onpick = position => nodeTable.reveal(nodes[position]);
  let {palette} = pool;
  const panels = fitted('', ({width}) => fillPanels(pool, nodes, {palette, width, onpick}));
  const picker = pool.tenants.length > PALETTE_SIZE && tenantPicker(pool, picked => {
                   palette = picked;
                   refit(panels);
                 });
  const {overcommit, reserve, max_fill} = pool.result.options;
  const full =
      overcommit || reserve || max_fill ? 'all that the options let it hold' : 'its capacity';
  return nodes.length > 0 && {
    id: 'fill',
    tab: 'Fill',
    title: 'How full the nodes are',
    lead: `A node has the same place in every row, and a full column is ${full}.`,
    body: html('div', {class: 'card fill'}, picker, panels),
  };
}
