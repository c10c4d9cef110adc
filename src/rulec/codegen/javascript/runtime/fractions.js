// Exact arithmetic. A whole number is a plain number, and any other a Fraction. Only these need BigInt.

import { limitNumber, notZero } from "./values.js";

/** @typedef {number | Fraction} Exact */

export class Fraction {
  /** @param {bigint} numerator @param {bigint} denominator */
  constructor(numerator, denominator) {
    this.numerator = numerator;
    this.denominator = denominator;
  }

  toString() {
    return `${this.numerator}/${this.denominator}`;
  }

  toJSON() {
    return this.toString();
  }
}

/** In its lowest terms. @param {bigint | string} over @param {bigint | string} under @returns {Exact} */
export function fraction(over, under) {
  const [top, bottom] = [BigInt(over), BigInt(under)];
  let [divisor, rest] = [top, bottom];
  while (rest) [divisor, rest] = [rest, divisor % rest];
  if (divisor < 0 !== bottom < 0) divisor = -divisor;
  const isWhole = bottom === divisor && Number.isSafeInteger(Number(top / divisor));
  return isWhole ? Number(top / divisor) : new Fraction(top / divisor, bottom / divisor);
}

/** Both numerators over one denominator, and that denominator. @param {Exact} x @param {Exact} y */
function overOne(x, y) {
  const [[a, b], [c, d]] = [x, y].map((number) =>
    number instanceof Fraction ? [number.numerator, number.denominator] : [BigInt(number), BigInt(1)],
  );
  return [a * d, c * b, b * d];
}

/** @param {(x: bigint, y: bigint, under: bigint) => Exact} work @returns {(x: Exact, y: Exact) => Exact} */
const onNumerators = (work) => (x, y) => {
  const [a, b, under] = overOne(x, y);
  return work(a, b, under);
};

/** @type {Record<string, (...operands: any[]) => any>} */
export const exact = {
  add: onNumerators((x, y, under) => fraction(x + y, under)),
  subtract: onNumerators((x, y, under) => fraction(x - y, under)),
  multiply: onNumerators((x, y, under) => fraction(x * y, under * under)),
  quotient: onNumerators((x, y) => (y ? fraction(x, y) : 0)),
  remainder: onNumerators((x, y, under) => (y ? fraction(((x % y) + y) % y, under) : 0)),
  compare: onNumerators((x, y) => Math.sign(Number(x - y))),
  divide: (x, y) => exact.quotient(x, notZero(y)),
  modulo: (x, y) => exact.remainder(x, notZero(y)),
  negate: (x) => exact.subtract(0, x),
  floor: (x) => exact.subtract(x, exact.remainder(x, 1)),
  ceil: (x) => exact.subtract(x, exact.remainder(x, -1)),
  round: (x) => exact.floor(exact.add(x, fraction("1", "2"))),
  abs: (x) => exact.max(x, exact.negate(x)),
  min: (...numbers) => numbers.reduce((x, y) => (exact.compare(y, x) < 0 ? y : x)),
  max: (...numbers) => numbers.reduce((x, y) => (exact.compare(y, x) > 0 ? y : x)),
  sum: (numbers) => numbers.reduce(exact.add, 0),
  inRanges: (x, /** @type {import("./values.js").Ranges} */ ranges) =>
    ranges.some(([low, high]) => exact.compare(low, x) <= 0 && exact.compare(x, high) <= 0),
  checked(x) {
    const size = exact.ceil(exact.abs(x));
    limitNumber(size instanceof Fraction ? Infinity : size);
    return x;
  },
};
