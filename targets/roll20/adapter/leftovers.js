// The values that the rules have no place for, as lines at the foot of the sheet. The first few have buttons.

import {
  asText,
  embedding,
  isMapping,
  leftoversOf,
  NOTES_KEY,
  pathOf,
  ROW_KEY,
  Row,
  refuse,
  undisplaced,
  unlessRefused,
} from "./engine.js";
import { LEFTOVER_SLOTS } from "./game.js";

/** @import { Attributes, Character } from "./game.js" */
/** @import { Visit } from "./visit.js" */

export const SLOT_NUMBERS = Array.from({ length: LEFTOVER_SLOTS }, (_, at) => at + 1);
export const LEFTOVER_ATTRIBUTES = ["rc_leftovers", "rc_leftovers_more", ...SLOT_NUMBERS.map((n) => `rc_leftover${n}`)];

/** @param {unknown} value @returns {string} */
function leftoverInWords(value) {
  if (Array.isArray(value)) return value.map(leftoverInWords).join("; ");
  if (!isMapping(value)) return asText(value);
  const parts = Object.entries(value).filter(([key, part]) => key !== ROW_KEY && key !== NOTES_KEY && part !== "");
  return parts.map(([key, part]) => `${key}: ${leftoverInWords(part)}`).join(", ");
}

/** Each entry has a line of its own. `list` is that of the row that holds it. @param {Character} character */
function leftoverLines(character) {
  const lines = [...leftoversOf(character)].flatMap(([name, { holder, path, value }]) => {
    const about = holder instanceof Row ? embedding.about(holder) : undefined;
    const start = (about ? `${about.label}, ${holder}, ` : "") + path.map(undisplaced).join(".");
    const parts = isMapping(value) ? Object.entries(value).map(([key, part]) => [`.${key}`, part]) : [["", value]];
    return parts
      .filter(([, part]) => leftoverInWords(part))
      .map(([key, part]) => ({
        name: name + key,
        list: about && about.list,
        text: `${start}${key}: ${leftoverInWords(part)}`,
      }));
  });
  // A button knows its line by number, so the order must not depend on how the character was read.
  return lines.sort((a, b) => Number(Boolean(a.list)) - Number(Boolean(b.list)) || a.text.localeCompare(b.text, "en"));
}

/** @param {Character} character @returns {Attributes} */
export function shownLeftovers(character) {
  const texts = leftoverLines(character).map(({ text }) => text);
  const shown = [texts.join("\n"), texts.slice(LEFTOVER_SLOTS).join("\n"), ...texts];
  return Object.fromEntries(LEFTOVER_ATTRIBUTES.map((name, at) => [name, shown[at] || ""]));
}

/** Acts only on the line that the player saw. @param {Visit} sheet @param {number} slot @param {boolean} restores */
export function settleLeftover(sheet, slot, restores) {
  const { character, attributes } = sheet;
  const line = leftoverLines(character)[slot - 1];
  if (!line || line.text !== attributes[`rc_leftover${slot}`]) return;
  const restore = () => {
    const to = attributes.rc_leftover_to || "";
    const [list, column] = pathOf(to);
    if (to && line.list && (list !== line.list || !column)) refuse("Choose a column of the same list to copy it to.");
    const lowered = character.restore_leftover(line.name, to && line.list ? column : to);
    sheet.writes.rc_leftover_to = "";
    return lowered;
  };
  if (!restores) character.dismiss_leftover(line.name);
  else
    for (const sentence of unlessRefused(restore, (reason) => [reason])) sheet.messages.push(["rc_notice", sentence]);
}
