// Numbers as a reader sees them while a run plays.

/** "2m5s", as hpasim's flags take it. @param {number} seconds */
export function time(seconds) {
  const whole = Math.floor(seconds + 1e-6);
  const parts = [
    [Math.floor(whole / 86400), "d"],
    [Math.floor(whole / 3600) % 24, "h"],
    [Math.floor(whole / 60) % 60, "m"],
    [whole % 60, "s"],
  ];
  const given = (/** @type {(string | number)[]} */ [count]) => count !== 0;
  return whole === 0
    ? "0s"
    : parts
        .slice(parts.findIndex(given), parts.findLastIndex(given) + 1)
        .flat()
        .join("");
}

const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number | null} value @param {Scale} scale */
export function amount(value, scale = "number") {
  if (value === null) {
    return "–";
  }
  const short = THREE_DIGITS.format;
  switch (scale) {
    case "share":
      return `${short(100 * value)}%`;
    case "bytes":
      return value < 2 ** 30 ? `${short(value / 2 ** 20)}Mi` : `${short(value / 2 ** 30)}Gi`;
    case "seconds":
      return value < 1 ? `${short(1000 * value)}ms` : value < 60 ? `${short(value)}s` : time(value);
    default:
      return value < 1000 ? short(value) : Math.round(value).toLocaleString("en");
  }
}
