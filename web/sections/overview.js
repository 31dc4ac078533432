// The figures at the top of a plan or a game.

const savingOf = result => result.cost_before - result.cost;
const breaksRules = result => result.broken_rules?.length > 0;
const nothingCheaper = result => `no ${result.failover ? 'safe ' : ''}placement costs less`;

function savingTile({result, hasStart}) {
  const saving = savingOf(result), size = Math.abs(saving);
  if (!hasStart) {
    const detail = `${formatMoney(result.cost)} an hour`;
    return {label: 'Cost a month', value: formatMonthly(result.cost), detail};
  }
  const share = result.cost_before ? `, or ${formatPercent(size / result.cost_before)}` : '';
  return {
    label: saving < 0 ? 'Extra cost a month' : 'Saving a month',
    value: formatMonthly(size),
    detail: `${formatMoney(size)} an hour${share}`,
    tone: saving < 0 ? 'bad' : saving > 0 && 'good',
  };
}

function nodesTile({result, hasStart}) {
  const before = hasStart ? `${formatNumber(result.nodes_used_before)} → ` : '';
  const detail = `of ${formatNumber(result.nodes)}, for ${counted(result.tasks, 'task')}`;
  return {label: 'Nodes in use', value: before + formatNumber(result.nodes_used), detail};
}

function migrationsTile({report, result}, moveNoun) {
  const cost = report.migration_cost ? `, costing ${formatMoney(report.migration_cost)} once` : '';
  const detail = `in ${counted(result.moves, moveNoun)}${cost}`;
  return {label: 'Migrations', value: formatNumber(result.migrations), detail};
}

function gapTile({result}) {
  const label = 'Gap to the bound', {cost, lower_bound: bound} = result;
  if (breaksRules(result)) return {label, value: '–', detail: 'no bound while a rule is broken'};
  if (isUnsafe(result)) return {label, value: '–', detail: 'no bound while it is not safe'};
  if (result.optimal) return {label, value: 'Optimal', detail: nothingCheaper(result)};
  const gap = cost / bound - 1, detail = `at most ${formatMonthly(cost - bound)} a month to gain`;
  const value = gap > 0 && gap < 0.001 ? '< 0.1%' : formatPercent(gap);
  return {label, value: bound > 0 ? value : '–', detail};
}

function costBars({result, hasStart}) {
  const bars = present([
    hasStart && {label: 'Before', cost: result.cost_before, kind: 'before'},
    {label: 'After', cost: result.cost, kind: 'after'},
    !breaksRules(result) && !isUnsafe(result) &&
        {label: 'Lower bound', cost: result.lower_bound, kind: 'bound'},
  ]);
  const most = mostOf(bars, bar => bar.cost) || 1;
  const hourly = moneyColumnFormat(bars.map(bar => bar.cost));
  const row = ({label, cost, kind}) => html(
      'tr', {}, html('th', {scope: 'row'}, label),
      html('td', {}, html('i', {class: kind, style: {width: `${100 * cost / most}%`}})),
      html('td', {class: 'number'}, hourly(cost)),
      html('td', {class: 'number'}, formatMonthly(cost)));
  const headings = ['Cost', '', 'An hour', 'A month'].map(text => html('th', {}, text));
  const head = html('thead', {}, html('tr', {}, headings));
  return html(
      'div', {class: 'card costs'}, html('table', {}, head, html('tbody', {}, bars.map(row))));
}

function overview(pool, moveNoun, ...notices) {
  const figures =
      tiles(savingTile(pool), nodesTile(pool), migrationsTile(pool, moveNoun), gapTile(pool));
  return [problemNotices(pool.result), notices, figures, costBars(pool)];
}
