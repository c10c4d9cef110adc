// What the characters of every game can do.

import { Draft, differences, fieldAt, placeKey, placeOf, readPlace } from "./changes.js";
import { Field, Holder, isListOfRows, NOTES_KEY, Row, schemaOf, withoutNotes } from "./fields.js";
import { isSameGame, mappingIn, STORED_FORMAT, StoredHistory } from "./history.js";
import { forgetLeftover, leftoverCalled, leftoversOf, restoreLeftover } from "./leftovers.js";
import { OldData } from "./migration.js";
import { checkOption, Table } from "./options.js";
import {
  asText,
  checkAmong,
  deepCopy,
  getOwn,
  identity,
  isMapping,
  quoted,
  refusalOf,
  refuse,
  setOwn,
} from "./values.js";

/** @import { Place } from "./changes.js" */
/** @import { Data } from "./values.js" */
/**
 * A rule that a character breaks: the range of a `place`, or a `requirement`. Unless it is `hard`, it is a reminder.
 * @typedef {{ about: string, message: string, hard: boolean, place?: Place, requirement?: number, row?: Row }} Problem
 */

class Problems {
  constructor() {
    /** @type {Problem[]} */
    this.found = [];
  }

  /** @param {any} about a requirement's number, or that and a row @param {string} message @param {boolean} hard */
  add(about, message, hard) {
    const [requirement, row] = [about].flat();
    const key = row ? `${requirement} ${row._schema.name} ${identity(row)}` : `${requirement}`;
    this.found.push({ about: key, message, hard, requirement, row });
  }
}

export class BaseCharacter extends Holder {
  /** @param {Data} [fields] */
  constructor(fields = {}) {
    super();
    /**
     * What it shares with the frozen copies of it that its rolls keep: a copy that is known to break no rule, the
     * roll that is open, and what was saved beside the fields.
     * @type {{ character: BaseCharacter, frozen?: BaseCharacter, latest?: unknown, envelope: Data, history?: StoredHistory }}
     */
    this._life = { character: this, envelope: {} };
    if (fields !== UNFILLED) {
      if (!isMapping(fields)) throw new TypeError("A character's fields are given as one object.");
      const changed = this._copy();
      this._fill(this);
      changed._take(fields);
      changed._fill(changed);
      changed._refuse(this);
      this._become(changed);
    }
    Object.preventExtensions(this); // so that a misspelt field is an error
  }

  /** Opens a saved character whole, even one that breaks a rule or that other rules have saved. @param {Data} saved */
  static from_dict(saved) {
    return openCharacter(this, saved);
  }

  /** @returns {Data} */
  to_dict() {
    const [{ game, fields }, { id, file, titles }] = [this._schema, this._schema.game];
    const saved = { system: game.systems[0], version: this._schema.version, ...this._life.envelope };
    const rows = {};
    for (const { name, row } of fields.values()) {
      const notes = row ? this._rows(name).map((each) => each._savedNotes(saved.version)) : [];
      if (notes.length) setOwn(rows, name, notes);
    }
    for (const [path, value] of this._aside) {
      const [name, entry] = JSON.parse(path);
      if (!entry && isListOfRows(value))
        setOwn(
          rows,
          name,
          value.map((row) => mappingIn(row, NOTES_KEY)),
        );
    }
    const record = { ...this._record(), game: { system: saved.system, id, file, titles }, rows };
    return deepCopy({ ...saved, fields: this._saved(), rulec: record });
  }

  /** What is saved under `rulec`, but for the game and the notes of rows. */
  _record() {
    const version = this._life.envelope.version || this._schema.version;
    return { format: STORED_FORMAT, ...this._savedNotes(version), ...this._history().toJSON() };
  }

  _history() {
    const [life, { fields, version }] = [this._life, this._schema];
    if (!life.history) {
      life.history = new StoredHistory({}, fields);
      new OldData({}, version, life.history).upgraded(fields, (old) => this._migrate(old));
    }
    return life.history;
  }

  toJSON() {
    return this.to_dict();
  }

  /**
   * Changes fields, or some entries of one. It is refused if it breaks a rule that held before.
   * A resource follows its maximum down. It gives a sentence for each that has. @param {Data} fields
   */
  update(fields) {
    const changed = this._copy();
    changed._take(fields);
    changed._fill(changed);
    return this._accept(changed);
  }

  /** @param {Row} row @param {Data} columns */
  update_row(row, columns) {
    const [{ name }, changed] = [row._schema, this._now(row)._copy()];
    changed._take(columns);
    return this.update({ [name]: this._rows(name).map((other) => (other._key === row._key ? changed : other)) });
  }

  /** The rules that it breaks. Its rolls are refused until there are none. */
  get problems() {
    return this._broken().map(({ message }) => message);
  }

  get reminders() {
    return this._judged().flatMap(({ hard, message }) => (hard ? [] : [message]));
  }

  /** Stored values that these rules have no place for. They are saved again as they are. */
  get leftovers() {
    return Object.fromEntries([...leftoversOf(this)].map(([name, { value }]) => [name, withoutNotes(value)]));
  }

  /** Forgets one of `leftovers` for good. @param {string} name */
  dismiss_leftover(name) {
    forgetLeftover(this, leftoverCalled(this, name));
  }

  /**
   * Copies one of `leftovers` into a field, as an edit, and forgets it. A list gains its rows. `to` is a field,
   * `field.entry`, or a column of the leftover's row. A `was` tells it, if there is one.
   * @param {string} name @returns {string[]}
   */
  restore_leftover(name, to = "") {
    return restoreLeftover(this, leftoverCalled(this, name), to);
  }

  /** Becomes `changed` as by an edit, and tells what that has lowered. @param {BaseCharacter} changed */
  _accept(changed, /** @type {(problem: Problem) => boolean} */ excuses = () => false) {
    const draft = Object.assign(new Draft(this), { character: changed });
    draft.followEdits(differences(this, changed).map(({ place }) => place));
    // An edit may push another value out of its range. That value is kept, and has to be mended.
    draft.finished()._refuse(this, (problem, wasBroken) => {
      const { place } = problem;
      return excuses(problem) || (place ? readPlace(changed, place) === readPlace(this, place) : wasBroken);
    });
    this._become(changed);
    return draft.own.map(
      ({ place, was, became }) => `${fieldAt(this, place).labelFor(place.at)} is lowered from ${was} to ${became}.`,
    );
  }

  /** Brings saved data up to date. @param {OldData} _old */
  _migrate(_old) {}

  /** Reports each requirement that the character breaks. @param {Problems} _problems */
  _validate(_problems) {}

  /** @param {Holder} holder @returns {Problem[]} */
  _outOfRange(holder) {
    return holder._cells(true).flatMap(({ field, at, value, unread }) => {
      const message = refusalOf(() => {
        if (unread === undefined) return field.check(value, this, at);
        field.read(field.labelFor(at), unread, true);
        refuse(`${field.label} holds something that these rules can't read.`);
      });
      const inRows = field.row ? this._rows(field.name).flatMap((row) => this._outOfRange(row)) : [];
      if (!message) return inRows;
      const [place, row] = [placeOf(field, at), at instanceof Row ? at : undefined];
      return [{ about: placeKey(place), message, hard: true, place, row }, ...inRows];
    });
  }

  _judged() {
    const problems = new Problems();
    const message = refusalOf(() => this._validate(problems));
    if (message) problems.add(-1, message, true);
    return [...this._outOfRange(this), ...problems.found];
  }

  _broken() {
    return this._judged().filter(({ hard }) => hard);
  }

  /**
   * Refuses a broken rule, unless it was broken `before` too.
   * @param {BaseCharacter} [before] @param {(problem: Problem, wasBroken: boolean) => boolean} tolerates
   */
  _refuse(before, tolerates = (_, wasBroken) => wasBroken) {
    const broken = this._broken();
    const already = new Set(before && broken.length ? before._broken().map(({ about }) => about) : []);
    for (const problem of broken) if (!tolerates(problem, already.has(problem.about))) refuse(problem.message);
  }

  /** @param {BaseCharacter} changed */
  _become(changed) {
    const { _values, _aside, _notes, _touched } = changed;
    Object.assign(this, { _values: new Map(_values), _aside: new Map(_aside), _notes, _touched });
    this._life.frozen = undefined;
  }

  _frozen() {
    if (!this._life.frozen) {
      this._refuse();
      this._life.frozen = this._copy();
    }
    return this._life.frozen;
  }

  /** @param {string} list @returns {readonly Row[]} */
  _rows(list) {
    return this._values.get(list).items;
  }

  /** @param {Row} row @returns {Row} */
  _now(row) {
    return (
      readPlace(this, { name: row._schema.name, at: row }) || refuse(`${row} is no longer in ${row._schema.label}.`)
    );
  }

  /** @param {Row} row @returns {Row} */
  _current(row) {
    return readPlace(this, { name: row._schema.name, at: row }) || row;
  }

  /** @param {typeof Row} kind */
  _blankRow(kind) {
    const row = new kind({});
    row._fill(this);
    return row;
  }

  /** A row, its title, or its place counted from 1. @param {unknown} given @param {typeof Row} kind */
  _checkRow(given, kind) {
    if (given instanceof kind) return this._now(given);
    const { name, label } = schemaOf(kind);
    const found = this._rows(name).filter((row, at) => given === at + 1 || given === String(row));
    if (found.length === 1) return found[0];
    return refuse(
      `${label} has ${found.length ? "more than one" : "no"} row ${quoted(given instanceof Row ? `${given}` : given)}.`,
    );
  }

  /**
   * Rows or options, each given as a single one is. They come back in the order of the offer.
   * @param {string} label @param {unknown} given @param {readonly (Row | string)[]} offered
   * @param {number} low @param {number} high @param {typeof Row | Table} kind
   */
  _checkSelection(label, given, offered, low, high, kind) {
    const table = kind instanceof Table ? kind : undefined;
    const chosen = new Set();
    for (const each of given === "none" && !offered.map(String).includes("none") ? [] : [given].flat()) {
      const pick = kind instanceof Table ? checkOption(label, each, kind) : this._checkRow(each, kind);
      if (chosen.has(identity(pick))) refuse(`${label} has ${asText(pick, table)} twice.`);
      chosen.add(identity(checkAmong(label, pick, offered, table)));
    }
    if (chosen.size < low) refuse(`Pick at least ${low} for ${label}, not ${chosen.size}.`);
    if (chosen.size > high) refuse(`Pick at most ${high} for ${label}, not ${chosen.size}.`);
    return offered.filter((item) => chosen.delete(identity(item)));
  }
}

const UNFILLED = {};

/** @param {typeof BaseCharacter} kind @param {Data} saved */
export function openCharacter(kind, saved) {
  if (!isMapping(saved) || !isMapping(saved.fields)) refuse('A saved character has its values under "fields".');
  const character = new kind(UNFILLED);
  const { game, version: today, fields: places } = character._schema;
  const { fields, system, version: given = today, rulec: _record, ...envelope } = deepCopy(saved);
  const version = Number(new Field("", "", "number").read("The version", given, true));
  const record = deepCopy(mappingIn(saved, "rulec"));
  for (const [name, notes] of Object.entries(mappingIn(record, "rows"))) {
    const rows = getOwn(fields, name);
    if (Array.isArray(notes) && isListOfRows(rows)) for (const [at, row] of rows.entries()) row[NOTES_KEY] = notes[at];
  }
  character._life.history = new StoredHistory(record, places);
  const old = new OldData({ ...fields, [NOTES_KEY]: record }, version, character._life.history);
  const data = old.upgraded(places, (each) => character._migrate(each));
  if (!isSameGame(saved, game, [...places.keys()], Object.keys(data))) {
    const other = system === game.systems[0] ? "another game" : quoted(system);
    refuse(`This character is for ${other}, and not for ${quoted(game.systems[0])}.`);
  }
  character._take(data, true);
  character._fill(character, true);
  character._life.envelope = { ...envelope, version: Math.max(version, today) };
  return character;
}
