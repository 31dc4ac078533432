// How full each node is now, with an arc over the columns for each move as it happens.

const ARC_SECONDS = 4, ARCS_HEIGHT_PX = 44, MOST_ARCS = 40, STRIPS_HEIGHT_PX = 230;

// Each node keeps its place, unless nodes must share columns. Then like goes with like.
function loadsInOrder({nodes, resources}, width) {
  if (nodesPerColumn(nodes.length, width) === 1) return nodes;
  const rank = node => node.isSilent ? Infinity : sumOf(resources.map((_, r) => fillOf([node], r)));
  return nodes.map(node => [rank(node), node]).sort(([a], [b]) => b - a || 0).map(([,
                                                                                    node]) => node);
}

function recentMoves({latest_moves: moves, time}) {
  return moves.filter(move => move.from !== null && time - move.time < ARC_SECONDS)
      .slice(0, MOST_ARCS);
}

function moveArcs(pool, loads, width) {
  const size = nodesPerColumn(loads.length, width), base = ARCS_HEIGHT_PX - 3;
  const pitch = columnPitch(Math.ceil(loads.length / size), width);
  const middles =
      new Map(loads.map(({name}, i) => [name, (Math.floor(i / size) + 0.5) * pitch - 1]));
  const arc = move => {
    const from = middles.get(move.from), to = middles.get(move.to);
    if (from === undefined || to === undefined) return false;
    const top = base - clamp(12 + Math.abs(to - from) / 8, 12, base * 4 / 3 - 2);
    const colour = pool.colourOf(move.tenant),
          d = `M${from} ${base}C${from} ${top} ${to} ${top} ${to} ${base}`;
    // It takes up its fading where the last drawing left off.
    const style = {
      animationDuration: `${ARC_SECONDS}s`,
      animationDelay: `${move.time - pool.time}s`,
    };
    return svg(
        'g', {class: 'arc', style},
        svg('path', {d, fill: 'none', stroke: colour, 'stroke-width': 1.5}),
        svg('circle', {cx: to, cy: base, r: 3, fill: colour}));
  };
  return newDrawing(width, ARCS_HEIGHT_PX, 'The latest moves', recentMoves(pool).map(arc));
}

function resourceStrips(pool, loads, width, reveal) {
  const {resources, palette} = pool;
  const used = loads.filter(load => load.tasks && !load.isSilent);
  const height = clamp(STRIPS_HEIGHT_PX / resources.length, 56, 180);
  return resources.map((name, resource) => {
    const label = `${name}: the nodes in use are ${formatPercent(fillOf(used, resource), 0)} full`;
    const onpick = position => reveal(loads[position].name);
    const hasNames = resource === resources.length - 1;
    const caption = html(
        'p', {class: 'resource'}, named(name),
        html('small', {title: label}, used.length > 0 && formatPercent(fillOf(used, resource), 0)));
    const strip = fillStrip({loads, resource, palette, width, height, label, hasNames, onpick});
    return [caption, strip];
  });
}

function drawFill(pool, width, reveal) {
  const loads = loadsInOrder(pool, width), size = nodesPerColumn(loads.length, width);
  const notes = present([
    size > 1 && `Each column is ${size} nodes, fullest first.`,
    loads.some(load => load.isSpare) && 'A tinted empty column is a spare.',
    loads.some(load => load.isSilent) && 'A red column is silent.',
  ]);
  return [
    html('div', {class: 'arcs'}, moveArcs(pool, loads, width)),
    resourceStrips(pool, loads, width, reveal),
    notes.length > 0 && html('p', {class: 'note'}, notes.join(' ')),
  ];
}

function fillPanel(reveal) {
  const captionWidth = width => width > 500 ? 84 : 0;
  const strips = pool => fitted('strips', ({width}) => {
    const drawn = drawFill(pool, width - captionWidth(width), reveal);
    return html('div', {class: captionWidth(width) > 0 && 'captions-beside'}, drawn);
  });
  const draw = pool =>
      [cardHeading('Fill by tenant', paletteLegend(pool.palette)),
       pool.nodes.length > 0 ? strips(pool) : html('p', {class: 'note'}, 'The pool has no nodes.'),
  ];
  const factsOf = pool => [pool.nodes, pool.palette.layers, pool.latest_moves[0]?.number];
  return livePart({id: 'fill', class: 'card'}, factsOf, draw);
}
