// What the chat card and the last-roll panel say. All of it comes from the roll's trace.

import { sizeOf } from "./dice.js";
import { asText, eachBetween, embedding, fieldAt, getOwn, grouped, Row, sumOf } from "./engine.js";
import { CARD_OFFERS, CARD_TILES, game, PANEL_TILES, TRACK } from "./game.js";

/** @import { Attributes, Character, Data } from "./game.js" */
/** @typedef {ReturnType<typeof import("./engine.js").trace_of>} RollTrace */
/** @typedef {{ lit: boolean, lines: string[] }} Tile A small line over a large one. */

const [SIGNS, LOOKALIKES] = ["{}[]<>*`&#", "\uff5b\uff5d\uff3b\uff3d\uff1c\uff1e\u2217\u02cb\uff06\uff03"];

/** A roll command has no quoting, and entities are not safe everywhere in one. So what it would act on is replaced. */
function chatText(/** @type {string} */ words) {
  return words
    .replace(/[{}[\]<>*`]|&(?=#?\w+;)|#(?=\S)/g, (sign) => LOOKALIKES[SIGNS.indexOf(sign)])
    .replace(/[\r\n\u2028\u2029]+/g, " ");
}

/** @param {number} number */
export const signed = (number) => (number < 0 ? String(number) : `+${number}`);

/** "1 2 3", by which the stylesheet picks numbered elements. @param {number} count */
export const upTo = (count) => eachBetween(1, Math.min(count, TRACK)).join(" ");

/** At most `room` tiles. Dice share tiles until they fit, and lit ones come first. @param {RollTrace["dice"]} traced */
export function tilesOf(traced, /** @type {number} */ room) {
  const hasPools = new Set(traced.map(({ label }) => label)).size > 1;
  const dice = traced.map(({ die, label, mark, history }) => {
    const isLong = Boolean(die.symbols) || history !== String(die);
    return {
      pool: hasPools ? label : "",
      size: sizeOf(die),
      mark,
      history,
      isLong,
      lit: mark === "hit" || mark === "kept",
    };
  });
  /** @type {((die: (typeof dice)[0]) => unknown)[]} */
  const ways = [
    ({ pool, size, mark }) => `${pool} ${size} ${mark}`,
    ({ pool, mark }) => `${pool} ${mark}`,
    ({ mark }) => mark,
  ];
  if (!hasPools) ways.unshift((die) => die);
  const groups = ways.map((keyOf) => grouped(dice, keyOf)).find(({ length }) => length <= room) || [];
  return groups
    .sort(([a], [b]) => Number(b.lit) - Number(a.lit))
    .map((group) => {
      const shared = (/** @type {"pool" | "size"} */ part) =>
        group.every((die) => die[part] === group[0][part]) ? group[0][part] : "";
      const caption = [shared("pool"), `${shared("size")} ${group[0].mark}`.trim()].filter(Boolean).join(": ");
      const faces = shared("size")
        ? group.map(({ history }) => history).join(group.some(({ isLong }) => isLong) ? ", " : "\u2002")
        : group.map(({ history, size }) => `${history}\u00a0(${size})`).join("\u2002");
      // A browser may size a tile as if both lines were small, so the small one is padded to make room.
      const spare = Math.min(faces.length * 1.7, 34) - caption.length * 0.8;
      const padding = "\u2007".repeat(Math.max(0, Math.ceil(spare / 2)));
      return { lit: group[0].lit, lines: [padding + (caption || "dice") + padding, faces] };
    });
}

/**
 * How the numbers came about: the answers, and each line of the trace that tells something, with the terms of a sum.
 * @param {RollTrace} trace @param {Data} results @param {string[]} answers @param {string} said
 */
export function stepsOf(trace, results, answers, said) {
  const inSums = new Set();
  const steps = trace.lines.flatMap(({ name, label, text, result, terms }) => {
    if (terms.length < 2 && terms.every(({ direct }) => direct)) {
      const value = result ? getOwn(results, name) : undefined;
      const isIdle =
        typeof value === "string" ? said.includes(text) : value === false || (!result && Number(text) === 0);
      return isIdle ? [] : [{ line: `${label}: ${text}`, result }];
    }
    const working = terms.map(({ amount, source, direct }, at) => {
      if (direct) inSums.add(`${source}: ${amount}`).add(`${source}: ${-amount}`);
      const term = direct ? `${source} ${Math.abs(amount)}`.trim() : `${Math.abs(amount)} from ${source}`;
      return `${amount < 0 ? "\u2212 " : at ? "+ " : ""}${term}`;
    });
    return [{ line: `${label}: ${text} (${working.join(" ")})`, result }];
  });
  const lines = [...answers.map((line) => ({ line, result: false })), ...steps];
  const told = lines.filter(({ line, result }) => (result || !inSums.has(line)) && !`${said},`.includes(`${line},`));
  return [...new Set(told.map(({ line }) => line))];
}

/** @param {RollTrace} trace @param {Character} character */
export function changesInWords(trace, character) {
  return trace.changes.flatMap(({ place, was, became }) => {
    const { name, at, column } = place;
    if (at instanceof Row && !column) return `${embedding.about(at).label}: ${became ? "added" : "removed"} ${at}`;
    if (game.hidden.includes(column ? `${name}.${column}` : name)) return [];
    const field = fieldAt(character, place);
    return `${field.labelFor(at)}: ${asText(was, field.table)} \u2192 ${asText(became, field.table)}`;
  });
}

/** Short steps share a line. @param {string[]} steps */
function packed(steps, width = 40) {
  /** @type {string[]} */
  const lines = [];
  for (const step of steps) {
    const fits = lines.length && lines[lines.length - 1].length + step.length + 3 <= width;
    lines.push(fits ? `${lines.pop()} \u00b7 ${step}` : step);
  }
  return lines;
}

/**
 * The start of a roll command. A link is a chat button's label, its ability and the data to hand back.
 * @param {Attributes} attributes @param {Attributes} fields @param {Record<string, string[]>} links @param {string[]} computed
 */
export function cardCommand(attributes, fields, links = {}, computed = []) {
  const plain = Object.entries({ who: attributes.character_name || "", ...fields });
  return [
    `${attributes.rc_whisper === "1" ? "/w gm " : ""}&{template:rulec}`,
    ...computed.map((key) => `{{${key}=[[0]]}}`),
    ...plain.map(([key, value]) => `{{${key}=${chatText(value)}}}`),
    ...Object.entries(links).map(
      ([key, [label, ability, data]]) => `{{${key}=[${chatText(label)}](~@{character_id}|${ability}||${data})}}`,
    ),
  ].join(" ");
}

export const COMPUTED = [
  "look",
  "offers",
  "verdict",
  "steps",
  ...eachBetween(1, CARD_TILES).map((slot) => `tile${slot}`),
];

/**
 * The roll template tells how `look` and `offers` are read. A computed "" might leave its placeholder showing.
 * @param {string} verdict @param {string[]} steps @param {Tile[]} tiles @param {boolean[]} offered
 */
export function computedFields(verdict, steps = [], tiles = [], offered = []) {
  const lit = tiles.filter((tile) => tile.lit).length;
  const slotOf = (/** @type {number} */ at) => (at < lit ? at + 1 : at + 1 + CARD_TILES - tiles.length);
  return {
    look: 10 * lit + tiles.length - lit,
    offers: 1 + sumOf(offered.slice(0, CARD_OFFERS).map((isOn, at) => (isOn ? 2 ** (CARD_OFFERS - 1 - at) : 0))),
    verdict: chatText(verdict) || " ",
    steps: packed(steps).map(chatText).join("\n") || " ",
    ...Object.fromEntries(tiles.map(({ lines }, at) => [`tile${slotOf(at)}`, lines.map(chatText).join("\n")])),
  };
}

export const PANEL = ["title", "text", "steps", "lit", ...eachBetween(1, PANEL_TILES).map((n) => `tile${n}`)].map(
  (part) => `rc_last_${part}`,
);

/** @param {string} title @param {string} verdict @param {string[]} steps @param {Tile[]} tiles */
export function panelFields(title, verdict, steps, tiles) {
  const lit = upTo(tiles.filter((tile) => tile.lit).length);
  const texts = [title, verdict, steps.join(" \u00b7 "), lit, ...tiles.map(({ lines }) => lines.join("\n"))];
  return Object.fromEntries(PANEL.map((name, at) => [name, texts[at] || ""]));
}
