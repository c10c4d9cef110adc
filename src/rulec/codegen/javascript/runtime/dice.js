// Dice, and where their faces come from.

import { DICE, SIDES, STORED } from "./limits.js";
import {
  checkText,
  checkWhole,
  firstOf,
  grouped,
  identity,
  inRanges,
  quoted,
  RuleError,
  refuse,
  sumOf,
} from "./values.js";

/** @import { Table } from "./options.js" */
/** @typedef {readonly Die[]} Pool */
/** @typedef {number | readonly number[]} Kind A number of sides, or the faces. */
/** @typedef {{ kind: string, key: string, limit: number, on: import("./values.js").Ranges | null }} Treatment */

/** The faces that are given don't fit the roll. */
export class DiceError extends RuleError {}

/** @param {Kind} kind */
export const sidesOf = (kind) => (typeof kind === "number" ? kind : kind.length);

/** @param {Kind} kind @param {number} place counted from 1 */
export const faceAt = (kind, place) => (typeof kind === "number" ? place : kind[place - 1]);

/** @param {Kind} kind @param {any} face */
function hasFace(kind, face) {
  return typeof kind === "number" ? Number.isInteger(face) && face >= 1 && face <= kind : kind.includes(face);
}

/** A thrown die. It is the same die, whatever later changes its face. */
export class Die {
  /** @param {number} serial @param {Kind} kind @param {number} face @param {Table | null} symbols */
  constructor(serial, kind, face, symbols) {
    this._key = serial;
    this.kind = kind;
    this.sides = sidesOf(kind);
    this.face = this.natural = face;
    this.extra = false;
    this.symbols = symbols; // the table whose rows its faces are, by their positions
    this.parent = -1; // the die that it exploded from
    /** @type {Treatment[]} */
    this.treatments = []; // that it has been through
  }

  /** @param {number} face @param {number} natural @returns {Die} */
  showing(face, natural) {
    return Object.assign(Object.create(Die.prototype), this, { face, natural });
  }

  /** Whether it shows one of these faces or, if none are named, its top face. @param {Treatment["on"]} faces */
  isOn(faces) {
    if (faces) return inRanges(this.face, faces);
    return this.face === (typeof this.kind === "number" ? this.kind : this.kind.reduce((a, b) => Math.max(a, b)));
  }

  /** Its face or, for a symbol, that option. */
  toJSON() {
    return this.symbols ? this.symbols.rows[this.face - 1] : this.face;
  }

  toString() {
    return this.symbols ? this.symbols.label(this.symbols.rows[this.face - 1]) : String(this.face);
  }
}

/** Gives the faces of one attempt. This one, which knows none, serves a rehearsal. */
export class FaceSource {
  /** The roll is worked out anew. */
  restart() {}

  /** The roll has come to a throw. @param {number} _site */
  reach(_site) {}

  /** Nothing, if the face is not known. @param {Die} _die @returns {number | undefined} */
  land(_die) {
    return undefined;
  }

  /** The roll has all its dice. Nothing has been changed yet. */
  finish() {}
}

class RandomFaces extends FaceSource {
  /** @param {() => number} rng */
  constructor(rng) {
    super();
    this.rng = rng;
  }

  /** @param {Die} die */
  land({ kind, sides }) {
    const drawn = this.rng();
    if (!(drawn >= 0 && drawn < 1)) throw new TypeError("rng must give a number from 0 up to 1, without 1.");
    return faceAt(kind, Math.floor(drawn * sides) + 1);
  }
}

class GivenFaces extends FaceSource {
  /** @param {Iterable<number | string>} faces */
  constructor(faces) {
    super();
    this.left = [...faces].reverse();
  }

  /** @param {Die} die */
  land({ _key, kind, sides, symbols }) {
    if (!this.left.length) throw new DiceError(`Too few dice are given: the roll also throws a d${sides}.`);
    const given = this.left.pop();
    const face = symbols && symbols.facts.has(given) ? symbols.row(String(given)).position : given;
    if (!hasFace(kind, face)) throw new DiceError(`Die ${_key + 1} is a d${sides}, which can't show ${given}.`);
    return face;
  }

  finish() {
    if (this.left.length)
      throw new DiceError(`Too many dice are given: ${this.left.length} more than the roll throws.`);
  }
}

/** @typedef {FaceSource | Iterable<number | string> | undefined} Faces */

/** @param {(() => number) | undefined} rng @param {Faces} dice */
export function sourceOf(rng, dice) {
  if (dice instanceof FaceSource) return dice;
  return dice === undefined ? new RandomFaces(rng || Math.random) : new GivenFaces(dice);
}

/** @param {Pool} pool */
export const totalOf = (pool) => pool.reduce((total, die) => total + die.face, 0);

/** @param {Pool} pool */
const inThrownOrder = (pool) => [...pool].sort((a, b) => a._key - b._key);

/**
 * Among equals, the die that was thrown first comes first.
 * @param {1 | -1} sign @returns {(items: readonly any[], count: number, keysOf: (item: any) => number[]) => any[]}
 */
const ranking = (sign) => (items, count, keysOf) => {
  const ordered = items[0] instanceof Die ? inThrownOrder(items) : items;
  const keyed = ordered.map((item) => ({ item, keys: keysOf(item) }));
  keyed.sort((a, b) => sign * (a.keys.map((key, at) => key - b.keys[at]).find(Boolean) || 0));
  return firstOf(keyed, count).map(({ item }) => item);
};
export const highestOf = ranking(-1);
export const lowestOf = ranking(1);

/** @param {Pool} pool */
export function setsOf(pool) {
  const sets = grouped(pool, (die) => die.face).map((dice) => ({ face: dice[0].face, size: dice.length }));
  return sets.sort((a, b) => a.face - b.face);
}

/** @param {Pool} pool */
export function runsOf(pool) {
  const runs = grouped(setsOf(pool).entries(), ([at, { face }]) => face - at);
  return runs.map((run) => ({ face: run[run.length - 1][1].face, size: run.length }));
}

/** Each die of `by` takes out the earliest die of the pool that shows its face. @param {Pool} pool @param {Pool} by */
export function cancelOf(pool, by) {
  const sizes = new Map(setsOf(by).map(({ face, size }) => [face, size]));
  const alike = grouped(inThrownOrder(pool), (die) => die.face);
  const gone = new Set(alike.flatMap((dice) => firstOf(dice, sizes.get(dice[0].face) || 0)).map(identity));
  return pool.filter((die) => !gone.has(die._key));
}

/** @typedef {readonly (Die | number)[]} Numbers */

/** @param {Numbers} items */
const highestFirst = (items) => items.map((item) => (item instanceof Die ? item.face : item)).sort((a, b) => b - a);

/** @param {Numbers} a @param {Numbers} b */
export function pairsOf(a, b) {
  const rights = highestFirst(b);
  return firstOf(highestFirst(a), b.length).map((left, at) => ({ left, right: rights[at] }));
}

/** @param {Numbers} a @param {Numbers} b */
export function compareOf(a, b) {
  const deciding = pairsOf(a, b).find(({ left, right }) => left !== right);
  return Math.sign(deciding ? deciding.left - deciding.right : a.length - b.length);
}

/**
 * Picked dice, or their places among those on offer, counted from 1.
 * @param {string} label @param {unknown} picks @param {Pool} offered @param {number} low @param {number} high
 */
export function checkPicks(label, picks, offered, low, high) {
  const keys = offered.map(identity);
  let given = [picks].flat();
  // The lowest of `pool + pool` are one die.
  if (given.every((pick) => pick instanceof Die)) given = [...new Map(given.map((die) => [die._key, die])).values()];
  const places = given.map((pick) => (pick instanceof Die ? keys.indexOf(pick._key) + 1 || `${pick}` : pick));
  const chosen = new Set(places.map((place) => checkWhole(`A pick for ${label}`, place, 1, offered.length)));
  if (chosen.size < places.length) refuse(`${label} picks one die twice.`);
  checkWhole(`The number of dice for ${label}`, chosen.size, low, high);
  return offered.filter((_, at) => chosen.has(at + 1));
}

const DICE_TERM = /([-+])\s*(?:(\d{0,9})\s*d(\d{1,9})|(\d{1,9})(d?))\s*/g;

/**
 * Dice that are not thrown yet, in one spelling: "2d6 + d4 - 1" is "2d6+1d4-1", and "3D+2" is "3d6+2".
 * @param {string} label @param {unknown} value
 */
export function checkDice(label, value) {
  const typed = `+${checkText(label, value).toLowerCase()}`.replace(/[\u2212\u2013]/g, "-");
  const parts = [];
  let [bonus, fits] = [0, typed.length <= 100 && !typed.replace(DICE_TERM, "")];
  for (let term = fits && DICE_TERM.exec(typed); term; term = DICE_TERM.exec(typed)) {
    const [, sign, count, sides, number, bare] = term;
    if (sides || bare) {
      parts.push(`${Number(count || number || 1)}d${Number(sides || 6)}`);
      fits = fits && sign === "+" && Number(sides || 6) >= 1 && Number(sides || 6) <= SIDES;
    } else bonus += Number(sign + number);
  }
  const dice = parts.join("+");
  if (!(fits && parts.length && countIn(dice) <= DICE && Math.abs(bonus) <= STORED))
    refuse(`${label} must be dice such as 2d6 or 1d8+3, not ${quoted(value)}.`);
  return bonus > 0 ? `${dice}+${bonus}` : `${dice}${bonus || ""}`;
}

/** @param {string} dice @returns {string[]} */
export const partsIn = (dice) => dice.match(/\d+d\d+/g) || [];

/** @param {string} dice */
export const countIn = (dice) => sumOf(partsIn(dice).map((part) => Number(part.split("d")[0])));

/** @param {string} dice */
export const sidesIn = (dice) => Math.max(...partsIn(dice).map((part) => Number(part.split("d")[1])));

/** @param {string} dice */
export const bonusIn = (dice) => Number((/[-+]\d+$/.exec(dice) || [0])[0]);

/** @param {string} dice @param {boolean} oneSize */
export function diceAlone(dice, oneSize) {
  if (bonusIn(dice)) refuse(`This roll has no use for the bonus of ${dice}.`);
  if (oneSize && partsIn(dice).length > 1) refuse(`This roll throws dice of one size, not ${dice}.`);
  return dice;
}

/** @param {number[]} faces @param {number} bonus */
export const facesAndBonus = (faces, bonus) => (bonus ? [...faces, bonus] : faces);
