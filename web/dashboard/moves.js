// The latest moves and arrivals, newest first.

function movesPanel() {
  let newestShown = Infinity;
  const entry = (pool, {number, time, task, tenant, from, to}) => html(
      'li', {class: number > newestShown && 'fresh'}, html('time', {}, formatClock(time)),
      html('span', {title: `${tenant}/${task}`}, swatch(pool.colourOf(tenant)), named(task)),
      html('span', {class: 'route'}, from === null ? 'new' : named(from), ' → ', named(to)));
  const draw = pool => {
    const moves = pool.latest_moves, entries = moves.map(move => entry(pool, move));
    newestShown = moves[0]?.number ?? 0;
    return [
      cardHeading('Moves'),
      moves.length > 0 ?
          html('div', {class: 'scroller'}, html('ol', {tabindex: 0}, entries)) :
          html('p', {class: 'note'}, 'No task has moved since the coordinator started.'),
    ];
  };
  const factsOf = pool => [pool.latest_moves[0]?.number, pool.palette.layers, new Date().getDate()];
  return livePart({id: 'moves', class: 'card'}, factsOf, draw);
}
