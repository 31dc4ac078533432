// What each tenant pays, before and after.

function billsSection({result, tenants, palette, hasStart}) {
  const total = {...result, name: 'Total'};  // it has a tenant's three fields
  const most = mostOf(tenants, tenant => Math.max(tenant.cost, tenant.cost_before)) || 1;
  const colourOf = tenant => palette.colourOf(tenant.id);
  const bar = (cost, background) =>
      html('i', {style: {width: `${100 * cost / most}%`, background}});
  const bars = tenant => tenant !== total &&
      [hasStart && bar(tenant.cost_before, 'var(--was)'), bar(tenant.cost, colourOf(tenant))];
  const name = tenant => [tenant !== total && swatch(colourOf(tenant)), named(tenant.name)];
  const change = tenant => -savingOf(tenant);
  const share = tenant => tenant.cost_before ? change(tenant) / tenant.cost_before : 0;
  const changeColumn = (heading, value, format) => {
    const tone = amount => amount < 0 ? 'good' : amount > 0 && 'bad';
    const toned = amount => html('span', {class: tone(amount)}, withSign(amount, format));
    return hasStart && numberColumn(heading, value, toned);
  };
  const hourly = amount => formatNumber(amount, 4, 4);
  const columns = present([
    {heading: 'Tenant', value: tenant => tenant.name, cell: name},
    minor(numberColumn('Tasks', tenant => tenant.tasks)),
    {heading: '', class: 'bars bill minor', cell: bars},
    hasStart && numberColumn('Before/h', tenant => tenant.cost_before, hourly),
    numberColumn('After/h', tenant => tenant.cost, hourly),
    minor(numberColumn('After/month', tenant => tenant.cost, formatMonthly)),
    minor(changeColumn('Change/month', change, formatMonthly)),
    changeColumn('Change', share, amount => amount ? formatPercent(amount) : '–'),
  ]);
  const losers = tenants.filter(tenant => change(tenant) > 0).length;
  const verdict = losers ? `${counted(losers, 'tenant pays', 'tenants pay')} more than before.` :
                           'No tenant pays more than before.';
  const searchText = tenant => tenant.name;
  return tenants.length > 0 && {
    id: 'bills',
    tab: 'Bills',
    title: 'What each tenant pays',
    lead: ['A node’s price is split among its tasks by their size. ', hasStart && verdict],
    body:
        dataTable({noun: 'tenant', rows: tenants, columns, total, searchText, rest: 'result.json'}),
  };
}
