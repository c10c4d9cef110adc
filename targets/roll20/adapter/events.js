// What the worker listens for.

import { Attempt, closeForm } from "./attempt.js";
import { PANEL } from "./cards.js";
import { characterWith, judgeEdit, judgeRemoval } from "./edits.js";
import { putAt, quoted, refusalOf, refuse } from "./engine.js";
import { answerAttributes, formAttributes } from "./forms.js";
import { game } from "./game.js";
import { SLOT_NUMBERS, settleLeftover } from "./leftovers.js";
import { activeCharacter } from "./queue.js";
import { tableOf } from "./selections.js";
import { fromAttribute, nameRowsWith, parsed, SECTIONS } from "./storage.js";
import { sourceRow, visit } from "./visit.js";

/** @import { Asking } from "./attempt.js" */
/** @import { Event, Form, Rule } from "./game.js" */
/** @import { Visit } from "./visit.js" */

const DOUBLE_CLICK = 400;

/** Clicks that have just been paid for. */
const cooling = new Set();

/**
 * The second click of a pair is ignored while the first is at work, and for a moment after `cool` is called.
 * @param {string} button @param {() => string[]} extra @param {(sheet: Visit, cool: () => void) => void} work
 */
function onClick(button, extra, work) {
  on(`clicked:${button}`, (event) => {
    const key = [activeCharacter(), event.triggerName, event.sourceAttribute, event.originalRollId].join(" ");
    const cool = () => {
      cooling.add(key);
      setTimeout(() => cooling.delete(key), DOUBLE_CLICK);
    };
    if (!cooling.has(key)) visit(event, (sheet) => work(sheet, cool), extra(), key);
  });
}

/**
 * Reads what follows `||` in a macro or a chat button: `name=value` pairs, a roll's token, and `now` to take the
 * defaults. It tells whether to roll without the pop-up. @param {string} data @param {Form} form @param {Asking} asking
 */
function readCall(data, form, asking) {
  const words = data.split(/[\s;]+/).filter(Boolean);
  for (const word of words) {
    const [, name, key, text] = /^([^.=]+)(?:\.([^=]+))?=(.*)$/.exec(word) || [];
    if (!name && word !== "now") asking.token = word;
    if (!name) continue;
    const { field, selection } =
      form.asks.find((ask) => ask.field.name === name) || refuse(`Nothing called ${quoted(name)} is asked for.`);
    const kind = tableOf(selection) ? "option" : "number";
    const picks = text.split(",").flatMap((pick) => (pick ? [fromAttribute(kind, pick)] : []));
    const value = field.kind === "picks" && text !== "none" ? picks : fromAttribute(field.kind, text);
    putAt(
      asking.fixed,
      field.index && key ? [name, key] : [name],
      field.index && !key ? field.index.sameForAll(value) : value,
    );
  }
  return words.some((word) => word !== asking.token);
}

/** @param {Attempt} attempt @param {object} fixed by the button @param {() => void} cool */
function clickButton(attempt, fixed, cool) {
  const { sheet, rule, form } = attempt;
  const { originalRollId = "", htmlAttributes, sourceAttribute, triggerName } = sheet.event;
  const aloud = Boolean(originalRollId) || !htmlAttributes;
  const row = rule.list && form === rule ? sourceRow(sheet.event) : undefined;
  // Roll20 knows nothing of a row that the player has added and left as it is.
  if (row && htmlAttributes && !sheet.rowIds[row.section].includes(row.id))
    sheet.character = characterWith(sheet, {}, row);
  const open = form === rule ? undefined : sheet.open;
  const asking = { fixed: { ...fixed }, row: row && row.id, token: open && open.token };
  const reason = refusalOf(() => {
    const isNow = readCall(originalRollId, form, asking);
    const filled = attempt.prepare(asking);
    if (isNow || !filled.isOpen) return attempt.play(aloud, cool);
    attempt.showForm(asking, filled);
    const link = [
      "Use the defaults",
      row ? sourceAttribute : triggerName.replace("clicked:", ""),
      open ? `now;${asking.token}` : "now",
    ];
    if (aloud) attempt.announce("Answer on the character sheet.", { link });
    return sheet.save();
  });
  if (reason) attempt.refused(reason, aloud);
}

/** After an answer has changed. A pop-up closes at its first click, so it needs no cooling. @param {Attempt} attempt */
function continueForm(attempt, isConfirmed = false) {
  const { sheet, form } = attempt;
  const { form: number, stamp, fixed, ...rest } = parsed(sheet.attributes.rc_asking);
  if (number !== form.number || stamp !== game.stamp) return sheet.done();
  const asking = { fixed, ...rest };
  const reason = refusalOf(() => {
    const problem = attempt.showForm(asking, attempt.prepare(asking));
    return isConfirmed && !problem ? attempt.play(false) : sheet.save();
  });
  return reason && attempt.refused(reason, false);
}

/** @param {string[]} names @param {(event: Event) => void} handler */
const onEach = (names, handler) => names.length && on(names.join(" "), handler);

/** The worker's own removals and reorderings may be reported too. @param {string[]} names @param {(sheet: Visit) => void} work */
function onEdit(names, work, /** @type {(event: Event) => boolean} */ accepts = () => true) {
  onEach(names, (event) => {
    if (event.sourceType === "sheetworker" || !accepts(event)) return;
    visit(event, (sheet) => {
      work(sheet);
      sheet.save();
    });
  });
}

/** @param {Rule} rule @param {Form} form */
function listenToForm(rule, form) {
  const prefix = rule.list ? `repeating_${SECTIONS.get(rule.list)}:` : "";
  const buttons = form.button
    ? [{ button: form.button, fixed: {} }]
    : rule.buttons.map(([name, fixed]) => ({ button: prefix + name, fixed }));
  const extra = () => [...formAttributes(form), ...PANEL];
  for (const { button, fixed } of buttons) {
    onClick(button, extra, (sheet, cool) => clickButton(new Attempt(sheet, rule, form), fixed, cool));
  }
  onClick(form.confirm, extra, (sheet) => continueForm(new Attempt(sheet, rule, form), true));
  onEach(
    form.asks.flatMap(answerAttributes).map((attribute) => `change:${attribute}`),
    (event) => visit(event, (sheet) => continueForm(new Attempt(sheet, rule, form)), formAttributes(form)),
  );
}

/** The next line moves up under the pointer, so a second click must not count. @param {number} slot @param {string} verb */
function listenToLeftover(slot, verb) {
  onClick(
    `rc-${verb}-${slot}`,
    () => ["rc_leftover_to"],
    (sheet, cool) => {
      cool();
      settleLeftover(sheet, slot, verb === "restore");
      sheet.save();
    },
  );
}

export function listen() {
  const inSections = (/** @type {string} */ start) => [...SECTIONS.values()].map((section) => start + section);
  nameRowsWith(() => generateRowID());
  // A row's column also reports a change under its bare name.
  onEdit(
    game.schema.fields.map(([, attribute]) => `change:${attribute}`),
    judgeEdit,
    (event) => !sourceRow(event),
  );
  onEdit(inSections("change:repeating_"), judgeEdit);
  onEdit(inSections("remove:repeating_"), judgeRemoval);
  onEdit(["clicked:rc-dismiss", ...inSections("change:_reporder:")], () => {});
  onEdit(["clicked:rc-close"], closeForm);
  onEdit(["sheet:opened"], (sheet) => parsed(sheet.attributes.rc_asking).stamp === game.stamp || closeForm(sheet));
  for (const slot of SLOT_NUMBERS) for (const verb of ["restore", "forget"]) listenToLeftover(slot, verb);
  for (const rule of game.rolls) for (const form of [rule, ...rule.followUps]) listenToForm(rule, form);
}
