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

function standaloneSvg(title, drawing) {
  const {width, height} = drawing.viewBox.baseVal, margin = 16, top = 44;
  const size = {width: width + 2 * margin, height: top + height + margin};
  const font = {'font-family': CHART_FONT.family, 'font-size': 15, 'font-weight': 600};
  const figure =
      svg('svg', {...size, viewBox: `0 0 ${size.width} ${size.height}`}, svg('title', {}, title),
          svg('rect', {...size, fill: 'var(--card)'}),
          svg('text', {x: margin, y: 28, ...font, fill: 'var(--text)'}, title),
          furnish(drawing, {x: margin, y: top, width, height}, []));
  resolveColours(figure);
  return new XMLSerializer().serializeToString(figure);
}

function saveFigure(title, drawing) {
  const file = encodeURIComponent(standaloneSvg(title, drawing));
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join('-') ?? 'figure';
  html('a', {href: `data:image/svg+xml;charset=utf-8,${file}`, download: `${name}.svg`}).click();
}
