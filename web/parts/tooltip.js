// The one box that follows the pointer.

const tooltip = html('div', {class: 'tooltip', role: 'status', hidden: ''});

// `at` has clientX and clientY. A row is {label, value} and perhaps a colour.
function showTooltip(at, heading, rows) {
  const line = ({colour, label, value}) =>
      [html('span', {}, colour && swatch(colour), named(label)),
       html('b', {}, value),
  ];
  refill(tooltip, html('strong', {}, heading), rows.map(line));
  tooltip.hidden = false;
  document.body.append(tooltip);
  const {width, height} = tooltip.getBoundingClientRect();
  const room = document.documentElement, gap = 14;
  const fitsRight = at.clientX + gap + width < room.clientWidth;
  const left = fitsRight ? at.clientX + gap : at.clientX - gap - width;
  tooltip.style.left = `${Math.max(0, left)}px`;
  tooltip.style.top = `${clamp(at.clientY - height / 2, 0, room.clientHeight - height)}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
}

addEventListener('scroll', hideTooltip);

// Where a pointer is, in the units of a drawing.
function pointIn(drawing, {clientX, clientY}) {
  return new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
}
