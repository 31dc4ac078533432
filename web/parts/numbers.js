// Arithmetic over lists, which may be too long to spread into Math.max.

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const itself = value => value;

function sumOf(items, valueOf = itself) {
  return items.reduce((sum, item) => sum + valueOf(item), 0);
}

function mostOf(items, valueOf = itself) {
  return items.reduce((most, item) => Math.max(most, valueOf(item)), -Infinity);
}

function leastOf(items, valueOf = itself) {
  return items.reduce((least, item) => Math.min(least, valueOf(item)), Infinity);
}

// The first of the items whose value is least.
function bestOf(items, valueOf) {
  const least = leastOf(items, valueOf);
  return items.find(item => valueOf(item) === least);
}

function chunksOf(items, size) {
  const length = Math.ceil(items.length / size);
  return Array.from({length}, (_, i) => items.slice(i * size, (i + 1) * size));
}
