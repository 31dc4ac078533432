// What each tenant pays now, and has run up this month.

const MOST_BILLS_SHOWN = 200;

function billRows(pool) {
  const tenants = pool.tenants.toSorted((a, b) => b.cost - a.cost).slice(0, MOST_BILLS_SHOWN);
  const dearest = mostOf(tenants, tenant => tenant.cost) || 1;
  const decimals = largest => largest >= 10 ? 2 : 4;
  const hourly = amount => formatNumber(amount, decimals(pool.cost), decimals(pool.cost));
  const billed = sumOf(pool.tenants, tenant => tenant.billed ?? 0);
  const monthly = amount =>
      pool.bills ? formatNumber(amount, decimals(billed), decimals(billed)) : '–';
  const figures = (tag, ...texts) => texts.map(text => html(tag, {class: 'number'}, text));
  const row = ({name, tasks, cost, billed}) => {
    const style = {width: `${100 * cost / dearest}%`, background: pool.colourOf(name)};
    return html(
        'tr', {}, html('td', {title: name}, named(name)),
        html('td', {class: 'bill'}, html('i', {style})),
        figures('td', formatNumber(tasks), hourly(cost), monthly(billed)));
  };
  const foot = figures('td', formatNumber(pool.tasks), hourly(pool.cost), monthly(billed));
  return html(
      'table', {},
      html(
          'thead', {},
          html(
              'tr', {}, html('th', {colspan: 2}, 'Tenant'),
              figures('th', 'Tasks', 'An hour', 'This month'))),
      html('tbody', {}, tenants.map(row)),
      html(
          'tfoot', {},
          html(
              'tr', {}, html('td', {colspan: 2}, `All ${formatNumber(pool.tenants.length)}`),
              foot)));
}

function billsPanel() {
  const draw = pool => {
    const missing = pool.bills?.nodes_missing;
    const gap = missing > 0 &&
        html('small', {class: 'warning'},
             `${counted(missing, 'ledger is', 'ledgers are')} out of date`);
    return [
      cardHeading('Bills', gap),
      html('div', {class: 'scroller'}, html('div', {tabindex: 0}, billRows(pool)))
    ];
  };
  return livePart(
      {id: 'bills', class: 'card'}, pool => [pool.tenants, pool.bills?.nodes_missing], draw);
}
