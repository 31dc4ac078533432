// Colours that tell series and tenants apart. style/theme.css has their values.

const PALETTE_SIZE = 8;
const OTHERS_COLOUR = 'var(--others)';

const paletteColour = position => `var(--colour-${position % PALETTE_SIZE + 1})`;

function swatch(colour) {
  return html('i', {class: 'swatch', style: {background: colour}});
}

// The first few of the ranked tenants get a colour each, and the rest share a grey. A tenant is its
// position in `names`. A layer is {label, colour}.
function tenantPalette(names, ranked) {
  const own = new Map(ranked.slice(0, PALETTE_SIZE).map((tenant, layer) => [tenant, layer]));
  const layers = [...own].map(([tenant, i]) => ({label: names[tenant], colour: paletteColour(i)}));
  if (names.length > own.size)
    layers.push({label: counted(names.length - own.size, 'other tenant'), colour: OTHERS_COLOUR});
  const layerOf = tenant => own.get(tenant) ?? own.size;
  return {layers, layerOf, colourOf: tenant => layers[layerOf(tenant)].colour};
}

function paletteLegend(palette) {
  const entry = ({label, colour}) => html('li', {}, swatch(colour), named(label));
  return html('ul', {class: 'legend'}, palette.layers.map(entry));
}
