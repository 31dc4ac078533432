// Numbers as text, the same in every browser's language.

const HOURS_A_MONTH = 730;
const numberFormats = new Map();

function formatNumber(value, mostDecimals = 0, leastDecimals = 0) {
  const key = `${leastDecimals} ${mostDecimals}`;
  if (!numberFormats.has(key)) {
    const digits = {minimumFractionDigits: leastDecimals, maximumFractionDigits: mostDecimals};
    numberFormats.set(key, new Intl.NumberFormat('en', digits));
  }
  return numberFormats.get(key).format(value).replace(/^-(?=[0.]*$)/, '').replace('-', '−');
}

// To about so many digits, but never rounding the whole part.
function formatRounded(value, digits = 4) {
  const decimals = value ? digits - 1 - Math.floor(Math.log10(Math.abs(value))) : 0;
  return formatNumber(value, clamp(decimals, 0, 12));
}

// An hourly amount, with every digit that the result has.
const formatMoney = amount => formatNumber(amount, 6, 2);
const formatMonthly = hourly => formatNumber(hourly * HOURS_A_MONTH, 2, 2);
const formatPercent = (share, decimals = 1) => `${formatNumber(100 * share, decimals, decimals)}%`;
const withSign = (value, format) => (value > 0 ? '+' : '') + format(value);
const formatSeconds = seconds => `${formatRounded(seconds, 3)} s`;

// A formatMoney for a column of these amounts, whose points must line up.
function moneyColumnFormat(amounts) {
  const decimals =
      mostOf([0, ...new Set(amounts)], amount => formatMoney(amount).split('.')[1].length);
  return amount => formatNumber(amount, decimals, decimals);
}

function counted(count, noun, plural = `${noun}s`) {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}

// A resource has no unit, but what is counted in millions is nearly always bytes.
function formatQuantity(amount) {
  const power = Math.min(Math.floor(Math.log2(amount) / 10), 5);
  if (power < 2) return formatNumber(amount, 3);
  return `${formatRounded(amount / 1024 ** power, 3)} ${'KMGTP'[power - 1]}i`;
}
