// A character as Roll20 attributes. A worker can't list those, so `rc_schema` tells where the rules that last
// wrote them put each value, and `rc_kept` holds the envelope and whatever has no attribute under today's rules.

import {
  embedding,
  getOwn,
  isGiven,
  isMapping,
  NOTES_KEY,
  openCharacter,
  putAt,
  ROW_KEY,
  Row,
  rowKeys,
  setOwn,
  valueAt,
} from "./engine.js";
import { game } from "./game.js";

/** @import { Attributes, Character, Data, Entry, Schema } from "./game.js" */

export const SCHEMA_TEXT = JSON.stringify(game.schema);
/** Where to look on a character that no sheet has written to yet: today's names, and those that `was` gives. */
export const GUESSED_SCHEMA = { ...game.former, fields: [...game.schema.fields, ...game.former.fields] };
export const SECTIONS = new Map(game.schema.lists.map(([name, section]) => [name, section]));
const COLUMNS = new Map(game.schema.lists.map(([name, , columns]) => [name, columns]));

/** @param {string | undefined} json @returns {Data} Empty, unless it is a JSON object. */
export function parsed(json) {
  try {
    const value = JSON.parse(json || "{}");
    return isMapping(value) ? value : {};
  } catch {
    return {};
  }
}

/** @param {Attributes} attributes @returns {Schema | undefined} */
export function storedSchema(attributes) {
  if (attributes.rc_schema === SCHEMA_TEXT) return game.schema;
  const { fields, lists } = parsed(attributes.rc_schema);
  return Array.isArray(fields) && Array.isArray(lists) ? { fields, lists } : undefined;
}

/** @param {string | undefined} section @param {string} id */
export const rowPrefix = (section, id) => `repeating_${section}_${id}_`;

/** What the names of its attributes start with. @param {Character | Row | undefined} holder */
export function prefixOf(holder) {
  if (!(holder instanceof Row)) return "";
  const { list, key } = embedding.about(holder);
  return rowPrefix(SECTIONS.get(list), key);
}

/** @param {Character} character */
export const allRows = (character) => [...SECTIONS.keys()].flatMap((list) => embedding.rows(character, list));

/** Each single value of a character or a row, with its path and attribute. @param {Character | Row} holder */
export function cellsIn(holder) {
  const entries = (holder instanceof Row && COLUMNS.get(embedding.about(holder).list)) || game.schema.fields;
  const prefix = prefixOf(holder);
  return embedding
    .cells(holder)
    .map((cell, at) => ({ cell, path: entries[at][0], attribute: prefix + entries[at][1] }));
}

// Ids are compared in lower case. A new row is written with its capitals, since rows are sorted by them.
const spellings = new Map();

/** @param {() => string} generate */
export function nameRowsWith(generate) {
  rowKeys.next = () => {
    let id = generate();
    while (spellings.has(id.toLowerCase())) id = generate(); // Roll20 has been seen to repeat itself
    spellings.set(id.toLowerCase(), id);
    return id.toLowerCase();
  };
}

/** @param {string} id @returns {string} */
export const spelledId = (id) => spellings.get(id) || id;

/** @param {string} name */
export const spelled = (name) => name.replace(/^(repeating_[^_]+_)([^_]+)/, (_, start, id) => start + spelledId(id));

/** @param {object} values @returns {Attributes} */
export function byLowerName(values) {
  const attributes = Object.create(null);
  for (const [name, value] of Object.entries(values))
    if (isGiven(value)) attributes[name.toLowerCase()] = String(value);
  return attributes;
}

/** @param {unknown} value */
export const asAttribute = (value) => String(typeof value === "boolean" ? Number(value) : value);

/** What can't be read stays text, for the engine to refuse. @param {string} kind @param {string} written */
export function fromAttribute(kind, written) {
  if (kind === "flag") return /^(1|on|true)$/i.test(written) || (/^(0|false)$/i.test(written) ? false : written);
  const isNumber = (kind === "number" || kind === "row") && /^\s*[-+]?\d{1,15}(\.0+)?\s*$/.test(written);
  return isNumber ? Number(written) : written;
}

/**
 * Lays the attributes over `fields`. Once a holder has been written whole (`pinned`), all of it is stored.
 * @param {Entry[]} entries @param {(attribute: string) => string | undefined} read @param {Data} fields @param {boolean} pinned
 */
function readFields(entries, read, fields, pinned) {
  const kept = { ...fields };
  /** @type {(path: string[]) => boolean} */
  const isKept = (path) => valueAt(kept, isMapping(getOwn(kept, path[0])) ? path : [path[0]]) !== undefined;
  for (const [path, attribute, kind] of entries) {
    const written = read(attribute);
    if (written === undefined) continue;
    // A blank stands for a default, or for a value that only `rc_kept` can hold.
    if (written.trim() || (kind === "text" && (written || pinned) && !isKept(path))) {
      putAt(fields, path, fromAttribute(kind, written));
    }
  }
  return fields;
}

/** What the HTML has for a character, or for a row of `list`. @param {string} list @returns {Attributes} */
function htmlDefaults(list) {
  const fields = SECTIONS.has(list) ? { [list]: [{ [ROW_KEY]: "new" }] } : {};
  const character = openCharacter(game.Character, { fields });
  const cells = list ? allRows(character).flatMap(cellsIn) : cellsIn(character);
  return byLowerName(
    Object.fromEntries(
      cells.map(({ attribute, cell }) => [attribute.replace(/^repeating_[^_]+_new_/, ""), asAttribute(cell.value)]),
    ),
  );
}

/**
 * `rowIds` has each section's ids in order, and `edited` names an attribute that is sure to be stored.
 * @param {Attributes} attributes @param {Record<string, string[]>} rowIds @param {string} [edited]
 */
export function readCharacter(attributes, rowIds, edited) {
  const stored = storedSchema(attributes);
  const schema = stored || GUESSED_SCHEMA;
  const defaults = new Map();
  /** @type {(entries: Entry[], list: string, prefix: string, fields: Data, pinned: boolean) => Data} */
  const readHolder = (entries, list, prefix, fields, pinned) => {
    // Until it is pinned, Roll20 may answer with the HTML's default for a value that is not stored.
    const doubts = !pinned && attributes.rc_probe;
    if (doubts && !defaults.has(list)) defaults.set(list, htmlDefaults(list));
    const read = (/** @type {string} */ name) => {
      const written = attributes[prefix + name];
      return doubts && prefix + name !== edited && written === defaults.get(list)[name] ? undefined : written;
    };
    return readFields(entries, read, fields, pinned);
  };
  const { fields: kept, ...envelope } = parsed(attributes.rc_kept);
  const justEdited = schema === game.schema ? [] : game.schema.fields.filter(([, attribute]) => attribute === edited);
  const fields = readHolder([...schema.fields, ...justEdited], "", "", isMapping(kept) ? kept : {}, Boolean(stored));
  for (const [name, section, columns] of schema.lists) {
    const rows = (getOwn(rowIds, section) || []).map((/** @type {string} */ id) => {
      const prefix = rowPrefix(section, id);
      const aside = attributes[`${prefix}rc_kept`];
      return { ...readHolder(columns, name, prefix, parsed(aside), Boolean(aside)), [ROW_KEY]: id };
    });
    // In format 1, what a list's name had held before lay under that name.
    if (rows.length && getOwn(fields, name) !== undefined) setOwn(fields, `${name}~`, fields[name]);
    if (rows.length || (stored && getOwn(fields, name) === undefined)) setOwn(fields, name, rows);
  }
  return openCharacter(game.Character, { ...envelope, fields });
}

/** Writes a holder's values, and gives what `rc_kept` has to hold. @param {Character | Row} holder @param {Attributes} into */
function writeFields(holder, into) {
  // An unreadable text stays in its own attribute, where the player can mend it.
  const inPlace = new Set();
  for (const { cell, path, attribute } of cellsIn(holder)) {
    const text = typeof cell.unread === "string" ? cell.unread : "";
    into[attribute] = cell.unread === undefined ? asAttribute(cell.value) : text;
    if (text.trim()) inPlace.add(JSON.stringify(path));
  }
  const kept = {};
  for (const [path, value] of embedding.aside(holder)) if (!inPlace.has(JSON.stringify(path))) putAt(kept, path, value);
  return kept;
}

/** Every attribute that stores something. The schema comes last, as it vouches for the rest. @param {Character} character */
export function characterAttributes(character) {
  /** @type {Attributes} */
  const attributes = {};
  const fields = writeFields(character, attributes);
  for (const row of allRows(character)) {
    const kept = { ...writeFields(row, attributes), [NOTES_KEY]: embedding.notes(character, row) };
    attributes[`${prefixOf(row)}rc_kept`] = JSON.stringify(kept);
  }
  attributes.rc_kept = JSON.stringify({ ...embedding.envelope(character), fields, rulec: embedding.record(character) });
  attributes.rc_schema = SCHEMA_TEXT;
  return attributes;
}
