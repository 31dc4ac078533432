// How full nodes are, as stacks coloured by tenant.
//
// A load is one node at one moment: {name, capacity, tasks, uses}. `capacity` has an amount for
// each resource, and `uses` a row [tenant, amount, amount, ...] for each tenant that is there.
// An empty one that is kept on has `isSpare`, and one that is not answering has `isSilent`.

const NARROWEST_COLUMN_PX = 4, WIDEST_COLUMN_PX = 64;

function usedOf(load, resource) {
  return sumOf(load.uses, use => use[resource + 1]);
}

// The share of the loads' joint capacity that is taken.
function fillOf(loads, resource) {
  const capacity = sumOf(loads, load => load.capacity[resource]);
  return capacity ? sumOf(loads, load => usedOf(load, resource)) / capacity : 0;
}

function isOverfull(load, resource) {
  return usedOf(load, resource) > load.capacity[resource] * (1 + 1e-12);
}

// The same share for each layer of the palette.
function layerShares(loads, resource, palette) {
  const capacity = sumOf(loads, load => load.capacity[resource]);
  const shares = palette.layers.map(() => 0);
  for (const use of capacity ? loads.flatMap(load => load.uses) : [])
    shares[palette.layerOf(use[0])] += use[resource + 1] / capacity;
  return shares;
}

function showFillTooltip(at, loads, resource, palette) {
  const shares = layerShares(loads, resource, palette);
  const layers = palette.layers.map((layer, i) => ({...layer, value: formatPercent(shares[i])}));
  const used = formatQuantity(sumOf(loads, load => usedOf(load, resource)));
  const capacity = formatQuantity(sumOf(loads, load => load.capacity[resource]));
  const others = loads.length > 1 && ` and ${formatNumber(loads.length - 1)} more`;
  showTooltip(at, [named(loads[0].name), others], [
    {label: 'Tasks', value: formatNumber(sumOf(loads, load => load.tasks))},
    {label: 'Used', value: `${used} of ${capacity}`},
    ...layers.filter((_, i) => shares[i] > 0).reverse(),
  ]);
}

// One node, as a bar.
function fillBar(load, resource, palette) {
  if (!load.capacity[resource]) return html('div', {class: 'fill-bar'}, html('span'), '–');
  const part = (share, i) => share > 0 &&
      html('i', {style: {width: `${100 * share}%`, background: palette.layers[i].colour}});
  const onpointermove = event => showFillTooltip(event, [load], resource, palette);
  const state = isOverfull(load, resource) ? 'bad' : load.tasks ? '' : 'vacant';
  return html(
      'div', {class: `fill-bar ${state}`, onpointermove, onpointerleave: hideTooltip},
      html('span', {class: 'track'}, layerShares([load], resource, palette).map(part)),
      formatPercent(fillOf([load], resource), 0));
}

// How many neighbouring nodes must share a column for all to fit in the width.
const nodesPerColumn = (count, width) => Math.ceil(count * NARROWEST_COLUMN_PX / width) || 1;

const columnPitch = (count, width) => Math.min((width + 1) / count, WIDEST_COLUMN_PX);

// A path for each paint, however many columns there are.
function drawColumns(columns, {resource, palette, pitch, height}) {
  const gap = pitch >= 14 ? 3 : columns[0].length > 1 ? 0 : 1, seam = pitch >= 8 ? 0.75 : 0;
  const paths = new Map();
  const add = (paint, column, base, rise) => {
    const box =
        `M${pixel([column * pitch, height - base])}h${pitch - gap}v${- rise}h${gap - pitch}z`;
    paths.set(paint, (paths.get(paint) ?? '') + box);
  };
  paths.set('var(--track)', '');  // first, so as to lie behind
  columns.forEach((loads, column) => {
    const empty = loads.some(load => load.isSpare) ? 'var(--spare)' : 'var(--vacant)';
    if (loads.some(load => load.capacity[resource]))
      add(loads.some(load => load.tasks) ? 'var(--track)' : empty, column, 0, height);
    const shares = layerShares(loads, resource, palette);
    const fullRise = height / Math.max(sumOf(shares), 1);
    let base = 0;
    shares.forEach((share, i) => {
      const rise = share * fullRise;
      if (rise > 0)
        add(palette.layers[i].colour, column, base, rise > 4 * seam ? rise - seam : rise);
      base += rise;
    });
    if (loads.some(load => load.isSilent)) add('var(--silent)', column, 0, height);
    if (loads.some(load => isOverfull(load, resource))) add('var(--bad)', column, height + 2, 3);
  });
  // Last, so as to lie over what the node was last known to hold.
  const silent = paths.get('var(--silent)');
  if (paths.delete('var(--silent)')) paths.set('var(--silent)', silent);
  return [...paths].map(
      ([fill, d]) => svg('path', {d, fill, 'shape-rendering': !seam && 'crispEdges'}));
}

// Without their domains, if they can still be told apart, and then without their middles.
function shortNames(names) {
  const hosts = names.map(name => name.replace(/(?<=.)\.[a-z].*/i, ''));
  const shorten = ([...letters]) =>
      letters.length > 18 ? [...letters.slice(0, 7), '…', ...letters.slice(-10)] : letters;
  return (new Set(hosts).size === names.length ? hosts : names).map(name => shorten(name).join(''));
}

// Under the columns: level if they fit, else upright, and else not at all.
function drawNodeNames(loads, pitch, top) {
  if (pitch < 13) return {names: [], height: 0};
  const texts = shortNames(loads.map(load => load.name));
  const longest = mostOf(texts, textWidth), isLevel = longest < pitch - 4;
  const name = (text, i) => {
    const x = (i + 0.5) * pitch - 1.5;
    const upright = {transform: `translate(${x + 4} ${top + 6}) rotate(-90)`, 'text-anchor': 'end'};
    const level = {x, y: top + 15, 'text-anchor': 'middle'};
    return svg('text', {'font-size': 11, ...(isLevel ? level : upright)}, text);
  };
  return {names: texts.map(name), height: isLevel ? 20 : longest + 6};
}

// Many nodes, as columns side by side. `onpick`, if given, gets the position of one that is
// clicked.
function fillStrip({loads, resource, palette, width, height = 84, label, hasNames, onpick}) {
  const size = nodesPerColumn(loads.length, width), columns = chunksOf(loads, size);
  const pitch = columnPitch(columns.length, width), top = 6;
  const below = drawNodeNames(loads, hasNames ? pitch : 0, height);
  const cursor = svg('rect', {width: 0, height, fill: 'var(--text)', opacity: 0.18});
  const drawing = newDrawing(
      width, top + height + below.height, label,
      svg('g', {transform: `translate(0 ${top})`},
          drawColumns(columns, {resource, palette, pitch, height}), below.names, cursor));
  const columnAt = event =>
      clamp(Math.floor(pointIn(drawing, event).x / pitch), 0, columns.length - 1);
  const onpointermove = event => {
    const column = columnAt(event);
    furnish(cursor, {x: column * pitch - 1, width: pitch}, []);
    showFillTooltip(event, columns[column], resource, palette);
  };
  const onpointerleave = () => {
    cursor.setAttribute('width', 0);
    hideTooltip();
  };
  const onclick = event => onpick?.(columnAt(event) * size);
  return furnish(drawing, {class: 'fill-strip', onpointermove, onpointerleave, onclick}, []);
}
