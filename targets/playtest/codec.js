// Import and export, in the form that the engines save. It runs in the scope of the worker's own text.

import { openCharacter, ROW_KEY } from "../roll20/adapter/engine.js";
import { game } from "../roll20/adapter/game.js";
import {
  byLowerName,
  characterAttributes,
  GUESSED_SCHEMA,
  nameRowsWith,
  readCharacter,
  spelled,
  storedSchema,
} from "../roll20/adapter/storage.js";

/** @param {unknown} data */
const withoutRowKeys = (data) =>
  JSON.parse(JSON.stringify(data, (key, value) => (key === ROW_KEY ? undefined : value)));

export const codec = {
  /** @param {object} stored @param {{ rowIds: (section: string) => string[] }} host */
  encode(stored, { rowIds }) {
    const attributes = byLowerName(stored);
    const { lists } = storedSchema(attributes) || GUESSED_SCHEMA;
    const ids = lists.map(([, section]) => [section, rowIds(section).map((id) => id.toLowerCase())]);
    const saved = withoutRowKeys(readCharacter(attributes, Object.fromEntries(ids)).to_dict());
    return { name: attributes.character_name, ...saved };
  },

  /** @param {unknown} json @param {{ newRowId: () => string }} host */
  decode(json, { newRowId }) {
    nameRowsWith(newRowId);
    const attributes = characterAttributes(openCharacter(game.Character, withoutRowKeys(json)));
    const entries = Object.entries(attributes).map(([name, value]) => [spelled(name), value]);
    const { name } = /** @type {{ name?: unknown }} */ (json);
    return Object.fromEntries(typeof name === "string" ? [...entries, ["character_name", name]] : entries);
  },
};
