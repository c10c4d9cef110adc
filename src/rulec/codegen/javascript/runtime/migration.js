// Data that older rules saved, on its way to today's.

import { Field } from "./fields.js";
import { getOwn, isMapping, refusalOf, setOwn } from "./values.js";

/** @import { Data } from "./values.js" */
/** @typedef {string[]} Path A field, or a field and an entry. */

/** @param {Data} fields @param {Path} path */
export const valueAt = (fields, path) => path.reduce(getOwn, fields);

/** @param {Data} fields @param {Path} path @param {unknown} value */
export function putAt(fields, path, value) {
  const entries = path.length > 1 && getOwn(fields, path[0]);
  setOwn(fields, path[0], path.length > 1 ? { ...(isMapping(entries) ? entries : {}), [path[1]]: value } : value);
}

/** The saved fields of a character, or of one row. */
export class OldData {
  /** @param {Data} fields @param {number} savedVersion */
  constructor(fields, savedVersion) {
    this.fields = fields;
    this.savedVersion = savedVersion;
  }

  version() {
    return this.savedVersion;
  }

  /** @param {string} name @returns {OldData[]} */
  rows(name) {
    const rows = getOwn(this.fields, name);
    return Array.isArray(rows) ? rows.filter(isMapping).map((row) => new OldData(row, this.savedVersion)) : [];
  }

  /** @param {Path} path */
  has(path) {
    return valueAt(this.fields, path) !== undefined;
  }

  /** @param {Path} path @param {unknown} fallback @param {string | import("./options.js").Table} kind */
  read(path, fallback, kind) {
    return this.has(path) ? new Field("", "", kind).read("", valueAt(this.fields, path), true) : fallback;
  }

  /** @param {Path} target @param {Path[]} sources */
  move(target, sources) {
    this.derive(target, sources, () => {
      const [[name, key]] = sources.filter((path) => this.has(path));
      const value = key === undefined ? this.fields[name] : this.fields[name][key];
      if (key !== undefined) delete this.fields[name][key];
      if (key === undefined || !Object.keys(this.fields[name]).length) delete this.fields[name];
      return value;
    });
  }

  /**
   * If the formula is refused, the old values stay, and the player is shown them.
   * @param {Path} target @param {Path[]} sources @param {() => unknown} formula
   */
  derive(target, sources, formula) {
    const isBlocked = target.length > 1 && this.has([target[0]]) && !isMapping(this.fields[target[0]]);
    if (!isBlocked && sources.some((path) => this.has(path))) refusalOf(() => putAt(this.fields, target, formula()));
  }
}
