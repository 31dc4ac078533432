// Saving a drawing as an SVG file that stands alone: titled, in the light theme, with no
// stylesheet.

const SAVED_WIDTH_PX = 720;

function resolveColours(figure) {
  const probe = document.body.appendChild(html('div', {class: 'light'}));
  const theme = getComputedStyle(probe);
  for (const element of figure.querySelectorAll('*')) {
    for (const paint of ['fill', 'stroke']) {
      const variable = element.getAttribute(paint)?.match(/^var\((.*)\)$/)?.[1];
      if (variable) element.setAttribute(paint, theme.getPropertyValue(variable).trim());
    }
  }
  probe.remove();
}

function standaloneSvg({title, subject, footnote}, drawing) {
  const {width, height} = drawing.viewBox.baseVal, margin = 16, top = subject ? 64 : 44;
  const size = {width: width + 2 * margin, height: top + height + (footnote ? 20 : 0) + margin};
  const font = {'font-family': CHART_FONT.family, 'font-size': 15, 'font-weight': 600};
  const small = {...font, 'font-size': CHART_FONT.size, 'font-weight': 400};
  const smallText = (y, words) =>
      svg('text', {x: margin, y, ...small, fill: 'var(--muted)'}, words);
  const figure = svg(
      'svg', {...size, viewBox: `0 0 ${size.width} ${size.height}`}, svg('title', {}, title),
      svg('rect', {...size, fill: 'var(--card)'}),
      svg('text', {x: margin, y: 28, ...font, fill: 'var(--text)'}, title),
      subject && smallText(47, subject), furnish(drawing, {x: margin, y: top, width, height}, []),
      footnote && smallText(size.height - margin, footnote));
  resolveColours(figure);
  return new XMLSerializer().serializeToString(figure);
}

function saveFigure(chart, drawing) {
  const file = encodeURIComponent(standaloneSvg(chart, drawing));
  const words = `${chart.subject ?? ''} ${chart.title}`;
  const name = words.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join('-') ?? 'figure';
  html('a', {href: `data:image/svg+xml;charset=utf-8,${file}`, download: `${name}.svg`}).click();
}
