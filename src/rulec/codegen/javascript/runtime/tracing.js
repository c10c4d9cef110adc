// What each result of a roll was made from.

import { FaceSource } from "./dice.js";
import { Tray } from "./tray.js";

/** @import { Die, Pool } from "./dice.js" */
/** @typedef {{ amount: number, source: string, direct: boolean }} Term A `direct` one is just what `source` names. */
/** @typedef {{ name: string, label: string, text: string, result: boolean, terms: Term[] }} Working */
/** @typedef {{ name: string, label: string }} Home The let that threw a die; empty for a follow-up's own dice. */
/** @typedef {Home & { die: Die, history: string, mark: string }} TracedDie */

/** Gives the dice of a finished roll as often as they are asked for. */
export class TrayReview extends Tray {
  /** @param {Tray} tray */
  constructor(tray) {
    super(new FaceSource(), true);
    this.fillFrom(tray).begin();
    this.rounds = tray.passes;
  }

  /** @param {number} site */
  key(site) {
    const [at, passes] = super.key(site).split(" ").map(Number);
    return `${at} ${passes % (this.rounds.get(at) || 1)}`;
  }
}

/** Notes which of the dice `among` are in `pool`. @param {Map<number, boolean>} marks @param {Pool} among @param {Pool} pool */
function markDice(marks, among, pool) {
  for (const { _key } of among) marks.set(_key, Boolean(marks.get(_key)));
  for (const { _key } of pool) marks.set(_key, true);
}

/** `lines`, `dice` and `changes` tell of a roll in its latest form. */
export class RollTrace {
  /** @param {Tray} tray @param {import("./changes.js").Difference[]} changes */
  constructor(tray, changes) {
    /** @type {Working[]} */
    this.lines = [];
    this.changes = changes;
    this._tray = tray;
    /** @type {(Home & { first: number, last: number })[]} */
    this._lets = [];
    /** @type {Pool[]} */
    this._among = [];
    this._hit = new Map();
    this._kept = new Map();
  }

  /** @param {string} name @param {string} label @param {number} first @param {number} last */
  thrown(name, label, first, last) {
    this._lets.push({ name, label, first, last });
  }

  /** @param {string} name @param {string} label @param {string} text @param {boolean} result */
  line(name, label, text, result) {
    this.lines.push({ name, label, text, result, terms: [] });
  }

  /** @param {number} amount @param {string} source @param {boolean} direct */
  term(amount, source, direct) {
    if (amount) this.lines[this.lines.length - 1].terms.push({ amount, source, direct });
  }

  /** @param {Pool} pool */
  among(pool) {
    this._among.push(pool);
    return pool;
  }

  /** @param {Pool} pool */
  hits(pool) {
    markDice(this._hit, this._among.pop() || [], pool);
    return pool;
  }

  /** @param {Pool} pool */
  best(pool) {
    const among = this._among.pop() || [];
    if (pool.length < among.length) markDice(this._kept, among, pool);
    return pool;
  }

  /** Each die on the table or dropped from it, in the order of their first throws. */
  get dice() {
    const tray = this._tray;
    /** @type {Map<number, Home>} */
    const homes = new Map(tray.loose.map(({ _key }) => [_key, { name: "", label: "" }]));
    for (const { name, pool } of [...tray.purchases, ...tray.holds.values()].reverse()) {
      const home = this._lets.find((each) => each.name === name);
      if (home) for (const { _key } of pool) homes.set(_key, home);
    }
    for (const home of this._lets) {
      for (const [key, pool] of tray.throws) {
        const site = Number.parseInt(key, 10);
        if (home.first <= site && site <= home.last) for (const { _key } of pool) homes.set(_key, home);
      }
    }
    const traced = [...homes].flatMap(([serial, home]) => this._traced(serial, home));
    return [...new Map(traced.map((each) => [each.die._key, each])).values()].sort((a, b) => a.die._key - b.die._key);
  }

  /** @param {number} serial @param {Home} home @returns {TracedDie[]} */
  _traced(serial, { name, label }) {
    const { dice, lost, versions, links, kinds } = this._tray;
    if (lost.has(serial)) return [];
    const forms = versions.get(serial) || [dice[serial]];
    let die = forms[forms.length - 1];
    let history = forms.filter((form, at) => at % 2 === 0 || form === die).join("\u2192");
    const extras = [];
    for (const [key, later] of links.get(serial) || []) {
      if (kinds.get(key) === "explode") extras.push(...this._traced(later._key, { name, label }));
      else {
        for (let next = later; next; next = (links.get(next._key) || new Map()).get(key)) {
          const adds = kinds.get(key) === "compound";
          die = adds ? die.showing(die.face + next.face, die.natural) : die.showing(next.face, next.face);
          history += adds ? `+${next}` : `\u2192${next}`;
        }
      }
    }
    return [...extras, { die, name, label, history, mark: this._mark(serial) }];
  }

  /** @param {number} serial */
  _mark(serial) {
    const [hit, kept] = [this._hit.get(serial), this._kept.get(serial)];
    if (this._tray.dropped.has(serial)) return "dropped";
    if (hit) return "hit";
    if (kept === false) return "dropped";
    if (hit === false) return "missed";
    return kept && [...this._kept.values()].includes(false) ? "kept" : "";
  }
}
