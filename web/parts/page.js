// The frame of every page, and the small pieces that pages share.

// page: {label, headline, summary, top, sections}. `top` goes under the summary. A section is
// {id, title, lead, body} and perhaps `tab`, a shorter title; one that is false is left out.
function showPage(report, page) {
  const sections = present(page.sections);
  const link = ({id, title, tab}) => html('a', {href: `#${id}`}, tab ?? title);
  const section = ({id, title, lead, body}) =>
      html('section', {id}, html('h2', {}, title), lead && html('p', {class: 'lead'}, lead), body);
  const brand = html('a', {class: 'brand', href: '#'}, 'colloc');
  const header = html(
      'header', {}, html('p', {class: 'eyebrow'}, page.label, ' · ', named(report.name)),
      html('h1', {}, page.headline), html('p', {class: 'summary'}, page.summary), page.top);
  const footer = `Written by colloc ${report.version}. Amounts are in the unit of the nodes’ ` +
      `prices, and a month is ${HOURS_A_MONTH} hours.`;
  document.title = `${report.name}: ${page.headline}`;
  document.body.append(
      html('nav', {}, html('div', {}, brand, sections.map(link))),
      html('main', {}, header, sections.map(section), html('footer', {}, footer)));
  refit();
}

// A tile is {label, value, detail} and perhaps a tone: 'good' or 'bad'.
function tiles(...list) {
  const tile = ({label, value, detail, tone}) => html(
      'div', {class: 'card'}, html('dt', {}, label), html('dd', {class: tone}, value),
      html('dd', {}, detail));
  return html('dl', {class: 'tiles'}, present(list).map(tile));
}

// What a reader must not miss. The tone is 'bad' or 'warning'.
function notice(tone, heading, ...text) {
  return html('p', {class: `notice ${tone}`}, html('strong', {}, heading), ' ', text);
}

// The program's messages put these columns' names in backquotes.
function withCode(text) {
  const parts = text.split(/`(apart|together)`(?= group)/);
  return parts.map((part, i) => i % 2 ? html('code', {}, part) : part);
}

function badge(tone, text) {
  return html('span', {class: `badge ${tone}`}, text);
}

const sideBySide = (...children) => html('div', {class: 'side-by-side'}, children);

// A card of [label, value] pairs. Those with no value are left out.
function factList(title, facts) {
  const fact = ([label, value]) => html('div', {}, html('dt', {}, label), html('dd', {}, value));
  const known = facts.filter(([, value]) => value !== undefined);
  return html('div', {class: 'card facts'}, html('h3', {}, title), html('dl', {}, known.map(fact)));
}

// A result's `options`, under the names of their flags.
function optionList(options) {
  const fact = ([name, value]) => {
    const text = [value ?? []].flat().join(', ');
    return [html('code', {}, `--${name.replaceAll('_', '-')}`), text ? named(text) : undefined];
  };
  return factList('Options', Object.entries(options).map(fact));
}
