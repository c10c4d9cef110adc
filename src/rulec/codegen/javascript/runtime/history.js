// What a saved character records of the rules that it has been through.

import { schemaOf } from "./fields.js";
import { matchingOption } from "./options.js";
import { getOwn, isMapping, refuse } from "./values.js";

/** @import { Field } from "./fields.js" */
/** @import { Table } from "./options.js" */
/** @import { Data } from "./values.js" */

export const STORED_FORMAT = 2;

/**
 * A record may have been edited by hand. A part that is of the wrong kind counts as empty.
 * @param {unknown} data @param {string} key @returns {Data}
 */
export const mappingIn = (data, key) => (isMapping(getOwn(data, key)) ? getOwn(data, key) : {});

/** @param {Data} data @param {string} key @returns {string[]} */
function textsIn(data, key) {
  const found = getOwn(data, key);
  return Array.isArray(found) ? found.filter((each) => typeof each === "string") : [];
}

/**
 * Without two ids to compare, a game is known by a title, or by its file and half of its `names`.
 * @param {Data} saved @param {Data} game @param {string[]} names @param {string[]} carried
 */
export function isSameGame(saved, game, names, carried) {
  const [mark, fields] = [mappingIn(saved.rulec, "game"), Object.keys(saved.fields)];
  if (saved.system === undefined) return true;
  if (mark.system !== saved.system) return game.systems.includes(String(saved.system).trim().toLowerCase());
  const titles = textsIn(mark, "titles");
  if ([...game.titles.slice(1), ...game.uses].includes(titles[0])) return true;
  if (mark.id && game.id) return mark.id === game.id;
  const isAlike =
    2 * names.filter((name) => carried.includes(name) || fields.includes(name)).length >=
    Math.min(names.length, fields.length);
  return titles.some((title) => game.titles.includes(title)) || (mark.file === game.file && isAlike);
}

/**
 * Each place that stores ids: `field`, `field[]` for the keys of its entries, and `list:column`.
 * @param {Map<string, Field>} fields @returns {[string, Table][]}
 */
function tablesIn(fields, scope = "") {
  /** @type {[string, Table][]} */
  const found = [];
  for (const { name, table, index, row } of fields.values()) {
    if (table) found.push([scope + name, table]);
    if (index) found.push([`${name}[]`, index]);
    if (row) found.push(...tablesIn(schemaOf(row).fields, `${name}:`));
  }
  return found;
}

/** `renames` has the former names of each `field`, `field.entry`, `list:column` and `=option`. */
export class StoredHistory {
  /** @param {Data} record @param {Map<string, Field>} fields */
  constructor(record, fields) {
    if (![undefined, 1, STORED_FORMAT].includes(record.format)) {
      refuse("A later release of rulec has saved this character. Compile the rules with that.");
    }
    const [renames, numbered] = [mappingIn(record, "renames"), mappingIn(record, "numbered")];
    this.renames = new Map(Object.keys(renames).map((name) => [name, textsIn(renames, name)]));
    this.formulas = textsIn(record, "formulas");
    this.numbered = new Map(Object.keys(numbered).map((place) => [place, mappingIn(numbered, place)]));
    /** The steps of rules that have opened it before. */
    this.known = new Set([...this.renames.keys(), ...this.formulas]);
    /** @type {Map<string, string>} Today's renames. */
    this.forward = new Map();
    this.tables = new Map(tablesIn(fields));
    for (const table of this.tables.values())
      for (const [old, id] of table.formerIds) this.rename(`=${id}`, [`=${old}`]);
  }

  /** The `first` of them goes before those that are recorded. @param {string} name @param {string[]} olds */
  rename(name, olds, /** @type {string[]} */ first = []) {
    this.renames.set(name, [...new Set([...first, ...(this.renames.get(name) || []), ...olds])]);
    for (const old of olds) this.forward.set(old, name);
  }

  /** The name, and then what else its value has been called, the nearest first. @param {string} name */
  otherNames(name) {
    const names = new Set([name]);
    for (const each of names)
      for (const other of [this.forward.get(each) || each, ...(this.renames.get(each) || [])]) names.add(other);
    return [...names];
  }

  /**
   * Today's id of each row of the numbered table that `place` had. A row that is gone gives its name.
   * @param {string} place @returns {Map<unknown, string>}
   */
  renumbering(place) {
    const old = new Map(Object.entries(this.numbered.get(place) || {}).map(([id, name]) => [id, String(name)]));
    const shared = (/** @type {Table} */ { rowNames }) =>
      Object.values(rowNames).filter((name) => [...old.values()].includes(name)).length;
    const table =
      this.tables.get(place) || [...this.tables.values()].filter(shared).sort((a, b) => shared(b) - shared(a))[0];
    if (!table) return new Map();
    this.numbered.set(place, table.rowNames);
    const found = [...old].map(([id, name]) => [id, matchingOption(name, table)]);
    const isUnmoved = found.every(([id, now]) => !now || id === now); // so the others have new names
    for (const [id, now] of found) if (now || (isUnmoved && table.facts.has(id))) old.set(id, now || id);
    return old;
  }

  /** @returns {Data} */
  toJSON() {
    const numbered = new Map(this.numbered);
    for (const [place, table] of this.tables) numbered.set(place, table.rowNames);
    return {
      renames: Object.fromEntries(this.renames),
      formulas: this.formulas,
      numbered: Object.fromEntries([...numbered].filter(([, rows]) => Object.keys(rows).length)),
    };
  }
}
