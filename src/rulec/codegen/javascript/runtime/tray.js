// The dice of a roll as they lie on the table, for its follow-ups to change.

import { Die, FaceSource, faceAt, sidesOf, sourceOf } from "./dice.js";
import { DICE, SIDES } from "./limits.js";
import { clamp, identity, refuse, withCommas } from "./values.js";

/** @import { Faces, Kind, Pool, Treatment } from "./dice.js" */
/** @typedef {{ name: string, pool: Pool, since: number }} Held `since` is how many dice were thrown by then. */

export const NO_SITE = -(2 ** 52); // for the throws of a rule that a follow-up calls

/**
 * Remembers each throw by its site, so that the roll can be worked out anew with the same dice.
 * A key is a site and the number of times that this run has passed it before.
 */
export class Tray {
  /** @param {FaceSource} source */
  constructor(source, rehearsing = false) {
    this.source = source;
    this.rehearsing = rehearsing;
    /** @type {Die[]} Every throw, in order. */
    this.dice = [];
    /** @type {Map<string, unknown>} Those that follow-ups have set. */
    this.values = new Map();
    /** @type {Map<string, number>} How often each follow-up has been taken. */
    this.counts = new Map();
    /** @type {Map<string, Pool>} As they first fell. */
    this.throws = new Map();
    /** @type {Map<string, Pool>} Those of the run before. */
    this.earlier = new Map();
    /** @type {Map<number, number>} */
    this.passes = new Map();
    /** @type {Map<number, Map<string, Die>>} The throws that each die has set off. */
    this.links = new Map();
    this.reached = new Set(); // the throws among those that this run has come to
    /** @type {Map<string, string>} Of the treatment under each key. */
    this.kinds = new Map();
    /** @type {Die[]} Those that follow-ups have thrown. */
    this.loose = [];
    /** @type {Map<number, Pool>} For each change to a die: before it, and after. */
    this.versions = new Map();
    this.dropped = new Set();
    this.lost = new Set(); // they came of a face that is no longer shown
    this.pending = new Set(); // they are thrown again when the roll comes to them
    this.unknown = new Set(); // they show their first face, and set off nothing
    /** @type {Map<string, Held>} */
    this.holds = new Map();
    /** @type {Held[]} */
    this.purchases = [];
  }

  /** @param {Tray} tray */
  fillFrom(tray) {
    for (const [name, part] of Object.entries(tray)) {
      if (Array.isArray(part)) Object.assign(this, { [name]: [...part] });
      else if (part instanceof Set) Object.assign(this, { [name]: new Set(name === "pending" ? [] : part) });
      else if (part instanceof Map) Object.assign(this, { [name]: new Map(part) });
    }
    return this;
  }

  /** @param {(() => number) | undefined} rng @param {Faces} dice */
  resumed(rng, dice) {
    return newCup(rng, dice).fillFrom(this);
  }

  rehearsed() {
    return rehearsal().fillFrom(this);
  }

  isRehearsal() {
    return this.rehearsing;
  }

  /** Starts a run of the roll. A throw that it doesn't come to leaves the table. */
  begin() {
    Object.assign(this, { earlier: this.throws, throws: new Map(), passes: new Map(), reached: new Set() });
    this.source.restart();
  }

  /** So does a throw that a die no longer sets off, because the roll doesn't treat that die now. */
  finish() {
    this.source.finish();
    for (const [serial, links] of this.links) {
      for (const [key, later] of links) if (parseInt(key, 10) > 0 && !this.reached.has(later)) this.unlink(serial, key);
    }
  }

  /** @param {number} site */
  key(site) {
    this.source.reach(site);
    if (site <= 0) return `0 ${this.kinds.size}`;
    const passes = this.passes.get(site) || 0;
    this.passes.set(site, passes + 1);
    return `${site} ${passes}`;
  }

  /** The die as it lies now, before any treatment; none if it has left the table. @param {Die} die @returns {Die[]} */
  current(die) {
    const serial = die._key;
    if (this.dropped.has(serial) || this.lost.has(serial)) return [];
    if (this.pending.delete(serial)) {
      const { _key, face } = this.one(die.kind, die.symbols);
      if (this.unknown.has(_key)) this.unknown.add(serial);
      this.show(this.current(die)[0], face, face);
    }
    return (this.versions.get(serial) || [this.dice[serial]]).slice(-1);
  }

  /** @param {Die} die @param {number} face @param {number} natural */
  show(die, face, natural) {
    const changed = this.dice[die._key].showing(face, natural);
    this.versions.set(die._key, [...(this.versions.get(die._key) || []), die, changed]);
  }

  /** Takes away what the die has set off. @param {number} serial */
  cut(serial) {
    for (const key of (this.links.get(serial) || new Map()).keys()) this.unlink(serial, key);
  }

  /** @param {number} serial @param {string} key */
  unlink(serial, key) {
    const links = new Map(this.links.get(serial) || []);
    const later = links.get(key);
    if (!later) return;
    links.delete(key);
    this.links.set(serial, links);
    this.lost.add(later._key);
    this.cut(later._key);
  }

  // ---- Throwing

  /** @param {number} count */
  makeRoom(count) {
    if (this.dice.length + count > DICE) refuse(`One roll can't throw more than ${withCommas(DICE)} dice.`);
  }

  /** @param {Kind} kind @param {Die["symbols"]} symbols */
  one(kind, symbols = null) {
    this.makeRoom(1);
    const die = new Die(this.dice.length, kind, faceAt(kind, 1), symbols);
    const face = this.source.land(die);
    if (face === undefined) this.unknown.add(die._key);
    else die.face = die.natural = face;
    this.dice.push(die);
    return die;
  }

  /** The faces of a die with `symbols` are that table's options. @param {number} count @param {any} faces */
  throw(count, faces, site = 0, /** @type {Die["symbols"]} */ symbols = null) {
    const kind = symbols ? faces.map((/** @type {string} */ id) => symbols.row(id).position) : faces;
    const key = this.key(site);
    let pool = count > 0 ? this.earlier.get(key) || [] : [];
    if (count > 0 && (pool.length !== count || identity(pool[0].kind) !== identity(kind))) {
      this.makeRoom(count);
      if (typeof kind === "number" && kind > SIDES) refuse(`A die can't have more than ${withCommas(SIDES)} sides.`);
      if (sidesOf(kind) < 1) refuse("A die has no faces.");
      pool = Array.from({ length: count }, () => this.one(kind, symbols));
    }
    if (site > 0) this.throws.set(key, pool);
    else this.loose = [...this.loose, ...pool];
    return pool.flatMap((die) => this.current(die));
  }

  /** The throw that a die sets off, if any. @param {string} key @param {Die} die */
  more(key, die) {
    const links = this.links.get(die._key) || new Map();
    if (links.has(key)) {
      this.reached.add(links.get(key));
      return this.current(links.get(key));
    }
    if (this.rehearsing || this.unknown.has(die._key)) return [];
    const later = Object.assign(this.one(die.kind), { extra: true, parent: die._key });
    this.links.set(die._key, new Map(links).set(key, later));
    this.reached.add(later);
    return [later];
  }

  /**
   * Wave by wave. Each die notes the treatment, with what is left of the limit, in case a follow-up holds it.
   * @param {Treatment} how @param {Pool} pool
   */
  treat(how, pool) {
    this.kinds.set(how.key, how.kind);
    for (const die of pool) if (!die.isOn(how.on)) this.unlink(die._key, how.key);
    const [dice, limits] = [[...pool], pool.map(() => how.limit)];
    let wave = pool.map((die, at) => ({ die, at }));
    for (let left = how.limit; left > 0 && wave.length; left--) {
      wave = wave.flatMap(({ die, at }) =>
        (die.isOn(how.on) ? this.more(how.key, die) : []).map((die) => ({ die, at })),
      );
      for (const { die, at } of wave) {
        if (how.kind === "explode") limits[dice.push(die) - 1] = left - 1;
        else if (how.kind === "compound") dice[at] = dice[at].showing(dice[at].face + die.face, dice[at].natural);
        else dice[at] = dice[at].showing(die.face, die.face);
      }
    }
    return dice.map((die, at) => {
      const treatments = [...die.treatments, { ...how, limit: limits[at] }];
      return Object.assign(die.showing(die.face, die.natural), { treatments });
    });
  }

  /** @param {Pool} pool @param {number} limit @param {Treatment["on"]} on */
  explode(pool, limit, on, site = 0) {
    return this.treat({ kind: "explode", key: this.key(site), limit, on }, pool);
  }

  /** @param {Pool} pool @param {number} limit @param {Treatment["on"]} on */
  compound(pool, limit, on, site = 0) {
    return this.treat({ kind: "compound", key: this.key(site), limit, on }, pool);
  }

  /** @param {Pool} pool @param {number} limit @param {Treatment["on"]} on */
  reroll(pool, limit, on, site = 0) {
    return this.treat({ kind: "reroll", key: this.key(site), limit, on }, pool);
  }

  // ---- What follow-ups do

  /** Dice that may set off others wait for the roll's own order, in which those come right after them. @param {Pool} dice */
  throwAgain(dice) {
    for (const die of dice) {
      this.cut(die._key);
      this.pending.add(die._key);
    }
    if (dice.some((die) => die.treatments.length)) return;
    this.source.reach(0);
    for (const die of dice) this.current(die);
  }

  throwAllAgain() {
    for (const serial of [...this.links.keys()]) this.cut(serial);
    this.pending = new Set(this.dice.keys());
  }

  hasDice() {
    const pools = [...this.throws.values(), ...this.purchases.map(({ pool }) => pool)];
    return pools.some((pool) => pool.some((die) => !this.dropped.has(die._key)));
  }

  /** Whether it still explodes is for `treat` to say. @param {Die} die @param {number} face */
  turnToward(die, face) {
    const faces = typeof die.kind === "number" ? [clamp(face, 1, die.kind)] : [...die.kind];
    const [nearest] = faces.sort((a, b) => Math.abs(a - face) - Math.abs(b - face) || a - b);
    if (nearest === die.face) return;
    for (const key of (this.links.get(die._key) || new Map()).keys()) {
      if (this.kinds.get(key) !== "explode") this.unlink(die._key, key);
    }
    this.show(die, nearest, die.natural);
  }

  /** @param {Pool} dice */
  drop(dice) {
    for (const die of dice) {
      this.cut(die._key);
      this.dropped.add(die._key);
    }
  }

  /** @param {string} followUp */
  taken(followUp) {
    return this.counts.get(followUp) || 0;
  }

  /** @param {string} followUp */
  countTaken(followUp) {
    this.counts.set(followUp, this.taken(followUp) + 1);
  }

  /** @param {string} name @param {unknown} value */
  keep(name, value) {
    this.values.set(name, value);
  }

  /** @param {string} name @param {unknown} own */
  kept(name, own) {
    return this.values.has(name) ? this.values.get(name) : own;
  }

  /** @param {string} name */
  forget(name) {
    this.values.delete(name);
    this.holds.delete(name);
  }

  /** @param {string} name @param {Pool} pool */
  hold(name, pool) {
    this.holds.set(name, { name, pool, since: this.dice.length });
  }

  /** @param {string} name @param {Pool} own */
  held(name, own) {
    const held = this.holds.get(name);
    return held ? this.refreshed(held) : own;
  }

  /** @param {string} home @param {Pool} pool @param {string} name */
  buy(home, pool, name) {
    this.purchases.push({ name: home, pool, since: this.dice.length });
    for (const each of new Set([home, name])) {
      const held = this.holds.get(each);
      if (held) this.holds.set(each, { ...held, pool: [...held.pool, ...pool] });
    }
  }

  /** @param {string} name */
  bought(name) {
    return this.purchases.filter((held) => held.name === name).flatMap((held) => this.refreshed(held));
  }

  /** The same dice as they are now, with those that they have exploded into since they were held. @param {Held} held */
  refreshed({ pool, since }) {
    /** @type {Map<number, Die>} */
    const later = new Map();
    const kept = [];
    const treated = pool.map((die) => JSON.stringify(die.treatments));
    for (let start = 0, end = 0; start < pool.length; start = end) {
      while (treated[end] === treated[start]) end++;
      let dice = pool.slice(start, end).flatMap((die) => this.current(die));
      const count = dice.length;
      for (const how of pool[start].treatments) dice = this.treat(how, dice);
      kept.push(...dice.slice(0, count));
      for (const die of dice.slice(count)) if (die._key >= since) later.set(die._key, die);
    }
    for (const die of kept) later.delete(die._key);
    return [...kept, ...later.values()];
  }
}

/** @param {(() => number) | undefined} rng @param {Faces} dice */
export const newCup = (rng, dice) => new Tray(sourceOf(rng, dice));

export const rehearsal = () => new Tray(new FaceSource(), true);
