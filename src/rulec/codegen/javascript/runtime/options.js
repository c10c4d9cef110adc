// The game's tables. An option is the id of its row.

import { clamp, getOwn, isMapping, quoted, refuse } from "./values.js";

/** @import { Data } from "./values.js" */

/** @type {Map<string, Table>} */
export const tablesByName = new Map();

export class Table {
  /** A row is its id, its label and its cells. @param {string} name @param {string[]} columns @param {any[][]} rows */
  constructor(
    name,
    columns,
    rows,
    /** @type {[string, string][]} */ formerIds = [],
    /** @type {[string, string][]} */ names = [],
  ) {
    this.name = name;
    /** @type {readonly string[]} */
    this.rows = Object.freeze(rows.map(([id]) => id));
    this.formerIds = new Map(formerIds);
    /** By which numbered rows are known when their numbers change. */
    this.rowNames = Object.fromEntries(names);
    /** @type {Map<unknown, Data>} */
    this.facts = new Map();
    rows.forEach(([id, label, ...cells], at) => {
      const named = Object.fromEntries(columns.map((column, place) => [column, cells[place]]));
      this.facts.set(id, Object.freeze({ ...named, label, position: at + 1 }));
      if (/^[a-z]\w*$/i.test(id) && !(id.toUpperCase() in this)) Object.assign(this, { [id.toUpperCase()]: id });
    });
    tablesByName.set(name, this);
  }

  /** The label, the position and the columns of an option. @param {string} id */
  row(id) {
    return this.facts.get(id) || refuse(`${this.name} has no row ${quoted(id)}.`);
  }

  /** @param {string} id @returns {string} */
  label(id) {
    return this.row(id).label;
  }

  /** The option so many rows further on, stopping at either end. @param {string} id @param {number} steps */
  stepped(id, steps) {
    return this.rows[clamp(this.row(id).position + steps, 1, this.rows.length) - 1];
  }

  /** @param {(id: string) => unknown} valueFor @returns {Data} */
  entries(valueFor) {
    return Object.freeze(Object.fromEntries(this.rows.map((id) => [id, valueFor(id)])));
  }

  /** @param {unknown[]} values in the order of the rows */
  entriesOf(values) {
    return this.entries((id) => values[this.row(id).position - 1]);
  }

  /** @param {unknown} value */
  sameForAll(value) {
    return this.entries(() => value);
  }

  /** @param {Data} entries */
  values(entries) {
    return this.rows.map((id) => entries[id]);
  }
}

/** @param {string} label @param {any} value @param {Table} table @returns {string} */
export function checkOption(label, value, table) {
  if (table.facts.has(value)) return value;
  return refuse(`${label} must be one of ${table.rows.slice(0, 20).join(", ")}, not ${quoted(value)}.`);
}

/** @param {string} name */
const plainSpelling = (name) =>
  name
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .trim();

/**
 * The row with this id or former id, or else the only one that is called so, however it is spelt; or "".
 * @param {unknown} value @param {Table} table @returns {string}
 */
export function matchingOption(value, table) {
  if (typeof value !== "string" && !Number.isInteger(value)) return "";
  const text = table.formerIds.get(String(value)) || String(value);
  if (table.facts.has(text)) return text;
  const names = table.rows.flatMap((id) =>
    [id, table.label(id), getOwn(table.rowNames, id) || id].map((name) => [name, id]),
  );
  const found = [...names, ...table.formerIds].filter(([name]) => plainSpelling(name) === plainSpelling(text));
  return new Set(found.map(([, id]) => id)).size === 1 ? found[0][1] : "";
}

/** @param {string} value @param {Table} table */
export const optionOrFirst = (value, table) => (table.facts.has(value) ? value : table.rows[0]);

/**
 * A value for each row of a table, from a mapping that may leave rows out.
 * @param {string} label @param {unknown} given @param {Data} defaults
 * @param {(label: string, answer: any, option: string) => unknown} check @param {Table} table
 */
export function checkEntries(label, given, defaults, check, table) {
  const entries = { ...defaults };
  for (const [key, value] of Object.entries(isMapping(given) ? given : table.sameForAll(given))) {
    checkOption(`An entry of ${label}`, key, table);
    entries[key] = check(`${label} (${table.label(key)})`, value, key);
  }
  return Object.freeze(entries);
}
