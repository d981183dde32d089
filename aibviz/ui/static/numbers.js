// Typed numbers, read as aibviz/settings.py reads them: 0.5, 0,5, 5e-1 or 1/2.

const DECIMAL = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;
const THOUSANDS_OR_DECIMALS = /(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)/;

// The value of `text` for a slider; an error says why there is none.
export function readNumber(text, { limits: [low, high], integer }) {
  if (THOUSANDS_OR_DECIMALS.test(text)) {
    throw new Error("its comma could mark thousands or decimals, so write it without one");
  }
  const parts = text.replaceAll(",", ".").replaceAll("−", "-").split("/");
  const [above, below = 1] = parts.map((part) => (DECIMAL.test(part) ? Number(part) : NaN));
  const value = parts.length > 2 ? NaN : above / below;
  if (value >= low && value <= high && (!integer || Number.isInteger(value))) return value;
  const [from, to] = [low, high].map((limit) => Number(limit.toPrecision(6)));
  throw new Error(`it must be a ${integer ? "whole " : ""}number from ${from} to ${to}`);
}
