// Axes: from values to a share of the length, with round ends and ticks.
//
// A scale is {least, most, ticks, minorTicks, share(value)}.

const rangeOf = (first, last) => Array.from({length: last - first + 1}, (_, i) => first + i);
const tidy = value => Number(value.toPrecision(12));  // 3 * 0.1 is not quite 0.3

// The least of 1, 2 or 5 times a power of ten that is no less.
function roundStep(step) {
  const power = 10 ** Math.floor(Math.log10(step));
  return power * [1, 2, 5, 10].find(factor => factor * power >= tidy(step));
}

function linearScale(low, high, tickCount, isWhole) {
  if (low === high)
    [low, high] = [low && low - Math.abs(low) / 10, high ? high + Math.abs(high) / 10 : 1];
  const step = Math.max(roundStep((high - low) / tickCount), isWhole ? 1 : 0);
  const steps = rangeOf(Math.floor(tidy(low / step)), Math.ceil(tidy(high / step)));
  const ticks = steps.map(i => tidy(i * step));
  const least = ticks[0], most = ticks.at(-1);
  return {least, most, ticks, minorTicks: [], share: value => (value - least) / (most - least)};
}

// Ticks at 1, 2 and 5 where they fit, else at powers of ten, and else at every few of those.
function logScale(low, high, tickCount) {
  const powers = rangeOf(Math.floor(Math.log10(low)) - 1, Math.ceil(Math.log10(high)) + 1);
  const multiples = factors => powers.flatMap(power => factors.map(f => tidy(f * 10 ** power)));
  const round = multiples([1, 2, 5]);
  const least = round.findLast(value => low < high ? value <= low : value < low);
  const most = round.find(value => low < high ? value >= high : value > high);
  const within = factors => multiples(factors).filter(value => value >= least && value <= most);
  let ticks = within([1, 2, 5]);
  if (ticks.length > Math.max(tickCount + 1, 5)) {
    const stride = Math.ceil(within([1]).length / (tickCount + 1));
    ticks = within([1]).filter((_, i) => i % stride === 0);
  }
  const minorTicks = powers.length < 10 ? within(rangeOf(1, 9)) : [];
  const share = value => Math.log(value / least) / Math.log(most / least);
  return {least, most, ticks, minorTicks, share};
}

// A log scale with its ticks at the values themselves, less those that would crowd.
function sampledScale(values, tickCount) {
  const sorted = [...new Set(values)].sort((a, b) => a - b), least = sorted[0],
        most = sorted.at(-1);
  const share = value => Math.log(value / least) / Math.log(most / least);
  const ticks = [least];
  for (const value of sorted)
    if (share(value) - share(ticks.at(-1)) >= 0.7 / tickCount) ticks.push(value);
  return {least, most, ticks, minorTicks: [], share};
}

// The scale that holds the values, with about so many ticks. The axis is as lineChart takes it.
function scaleFor(axis, values, tickCount) {
  const low = values.length ? leastOf(values) : 1, high = values.length ? mostOf(values) : 1;
  if (axis.log && axis.sampled && low < high) return sampledScale(values, tickCount);
  if (axis.log) return logScale(low, high, tickCount);
  const origin = axis.fromZero ? 0 : low;
  return linearScale(Math.min(low, origin), Math.max(high, origin), tickCount, axis.whole);
}

// 1,500 as it is, and 1,500,000 as 1.5M.
function formatTick(value, scale) {
  const units = [[1e12, 'T'], [1e9, 'G'], [1e6, 'M'], [1e3, 'k']];
  const unit = scale.most >= 1e5 && units.find(([size]) => Math.abs(value) >= size);
  return unit ? formatNumber(value / unit[0], 9) + unit[1] : formatNumber(value, 12);
}
