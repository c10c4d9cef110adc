// What a TypeScript user writes. It is copied beside the engine's types, and checked by tsc.

import { Character, RuleError, type SkillTest, Stance, trace_of } from "./engine.mjs";

const hero = new Character({ level: 3, archetype: { bard: 1 }, stunts: [{ name: "Feint" }] });
const roll: SkillTest = hero.skill_test({ group: "combat", stance: Stance.NEUTRAL, dice: [1], rng: Math.random });
export const numbers: number[] = [roll.hits, roll.nudge().results.margin, roll.pool[0].face, hero.archetype.bard];
export const outcome: "failure" | "tie" | "success" = roll.outcome;
export const texts: string[] = [
  ...hero.problems,
  ...roll.offers,
  Stance.row("neutral").label,
  trace_of(roll).dice[0].mark,
];
export const error: Error = new RuleError();
hero.stunts = [...hero.stunts, { name: "Riposte" }];
hero.update_row(hero.stunts[0], { magic: true });
Character.from_dict(hero.to_dict()).cast({ row: 1 });

// @ts-expect-error: no such option
hero.skill_test({ group: "cooking", stance: "neutral" });
// @ts-expect-error: an input is missing
hero.skill_test({ group: "combat" });
// @ts-expect-error: the wrong kind of value
hero.level = "high";
// @ts-expect-error: a derived value
hero.dice_picked = 1;
// @ts-expect-error: an entry is read-only
hero.archetype.bard = 1;
