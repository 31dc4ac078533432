// The bar at the top: which pool, what it is doing, and whether this page is still hearing of it.

function activityOf(pool) {
  if (pool.paused) return badge('warning', 'Moves are paused');
  if (pool.equilibrium !== 'none') return badge('good', 'In equilibrium');
  const isMoving = pool.time - pool.latest_moves[0]?.time < 5;
  return isMoving ? badge('accent', 'Tasks are moving') : badge('faint', 'Not in equilibrium');
}

function troubleNotice(pool, trouble) {
  const heading = trouble === 'lost' ? 'The coordinator does not answer.' :
                                       'The coordinator has stopped watching the pool.';
  const age = pool && `This is the pool as it was at ${formatClock(pool.updated)}. `;
  return notice(
      'bad', heading, age, 'This page keeps trying. A pool runs on without its coordinator.');
}

function headingPanel() {
  const element = html('header', {class: 'bar'}), alert = html('div', {role: 'alert'});
  let shownTrouble = false;
  const update = (pool, trouble) => {
    const link = trouble ? html('span', {class: 'link bad'}, 'Not live') :
                           html('span', {class: 'link good'}, `Live ${formatClock(pool.time)}`);
    const terms = pool && `Charter ${pool.charter} · rules “${pool.rules}”`;
    refill(
        element, html('span', {class: 'brand'}, 'colloc'), pool && html('h1', {}, named(pool.pool)),
        pool && !trouble && activityOf(pool), html('span', {class: 'terms'}, terms), link);
    if (trouble !== shownTrouble) refill(alert, trouble && troubleNotice(pool, trouble));
    shownTrouble = trouble;
    document.title = present([trouble && 'Not live', pool?.pool, 'colloc']).join(' · ');
  };
  return {element, alert, update};
}
