// Stored values that the rules have no place for: naming them, copying them back, and forgetting them.

import { isListOfRows, ROW_KEY, Row, schemaOf } from "./fields.js";
import { pathOf, undisplaced } from "./migration.js";
import { getOwn, isMapping, quoted, refuse } from "./values.js";

/** @import { BaseCharacter } from "./characters.js" */
/** @import { Field, Holder } from "./fields.js" */
/** @import { Data } from "./values.js" */
/** @typedef {{ holder: Holder, path: string[], value: any, entry?: string }} Leftover With an `entry`, only that of it. */

/** @param {BaseCharacter} character @returns {Map<string, Leftover>} */
export function leftoversOf(character) {
  const found = new Map();
  /** @type {(holder: Holder, start: string) => void} */
  const add = (holder, start) => {
    for (const [key, value] of holder._aside) {
      const path = JSON.parse(key);
      let name = start + undisplaced(path.join("."));
      while (found.has(name)) name += "~";
      found.set(name, { holder, path, value });
    }
  };
  add(character, "");
  for (const { name, row } of character._schema.fields.values())
    if (row) for (const [at, each] of character._rows(name).entries()) add(each, `${name}.${at + 1}.`);
  return found;
}

/** The name may go on to one entry of it. @param {BaseCharacter} character @param {string} name @returns {Leftover} */
export function leftoverCalled(character, name) {
  const [all, [start, entry]] = [leftoversOf(character), String(name).split(/\.([^.]*)$/)];
  const whole = all.get(start);
  const value = whole && getOwn(whole.value, entry);
  const found = all.get(name) || (whole && value !== undefined && { ...whole, value, entry });
  return found || refuse(`There is no leftover ${quoted(name)}.`);
}

/** @param {BaseCharacter} character @param {Leftover} leftover */
export function forgetLeftover(character, { holder, path, entry }) {
  const changed = character._copy();
  const copy = holder instanceof Row ? character._now(holder)._copy() : changed;
  if (copy instanceof Row) {
    const { name } = copy._schema;
    changed._take({ [name]: character._rows(name).map((row) => (row._key === copy._key ? copy : row)) });
  }
  const key = JSON.stringify(path);
  const rest = entry ? Object.entries(copy._aside.get(key) || {}).filter(([each]) => each !== entry) : [];
  if (rest.length) copy._aside.set(key, Object.fromEntries(rest));
  else copy._aside.delete(key);
  character._become(changed);
}

/** @param {Holder} holder @param {string} place */
function fieldCalled(holder, place) {
  const field = holder._schema.fields.get(pathOf(place)[0]);
  return field && (place === field.name || field.keys.includes(place)) ? field : undefined;
}

/** @param {BaseCharacter} character @param {Field} field @param {unknown} value @returns {Row[]} */
function rowsFrom(character, { name, label, row }, value) {
  const text = [...schemaOf(/** @type {typeof Row} */ (row)).fields.values()].find(({ kind }) => kind === "text");
  const given = text && typeof value === "string" ? [{ [text.name]: value }] : value;
  if (!isListOfRows(given)) refuse(`${label} must be a list of rows.`);
  const fields = { [name]: given.map(({ [ROW_KEY]: _key, ...values }) => values) };
  const opened = /** @type {any} */ (character.constructor).from_dict({ version: character.to_dict().version, fields });
  return [...character._rows(name), ...opened._rows(name)];
}

/** @param {BaseCharacter} character @param {Leftover} leftover @param {string} to */
export function restoreLeftover(character, leftover, to) {
  const { holder, path, value, entry } = leftover;
  const scope = holder instanceof Row ? `${holder._schema.name}:` : "";
  const own = [undisplaced(path[0]), ...path.slice(1), entry].filter(Boolean).join(".");
  const names = character._history().otherNames(scope + own);
  const place = to || names.map((name) => name.slice(scope.length)).find((name) => fieldCalled(holder, name));
  if (!place) refuse("Choose a field to copy it to.");
  const field = fieldCalled(holder, place) || refuse(`There is no field ${quoted(place)}.`);
  const [[, key], read] = [pathOf(place), (/** @type {unknown} */ part) => field.read(field.label, part, true)];
  let given;
  if (field.row) given = rowsFrom(character, field, value);
  else if (key) given = { [key]: read(value) };
  else if (field.index && isMapping(value))
    given = Object.fromEntries(Object.entries(value).map(([id, part]) => [id, read(part)]));
  else given = read(value);
  /** @type {Data} */
  const edit = { [field.name]: given };
  const lowered = holder instanceof Row ? character.update_row(holder, edit) : character.update(edit);
  forgetLeftover(character, leftover);
  return lowered;
}
