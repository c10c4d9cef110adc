// The JavaScript twin of `_play` in engines.py.

function editForOracle(hero, path, value) {
  const [name, held] = [path[0], hero[path[0]]];
  if (path.length === 3) hero.update_row(held[path[1] - 1], { [path[2]]: value });
  else if (path.length === 2) hero.update({ [name]: { [path[1]]: value } });
  else if (!Array.isArray(hero.to_dict().fields[name])) hero.update({ [name]: value });
  else if (typeof value === "object") hero.update({ [name]: [...held, value] });
  else hero.update({ [name]: held.filter((_, at) => at + 1 !== value) });
}

export function playForOracle({ Character, RuleError }, events) {
  const hero = new Character();
  let latest = null;
  let state = 1234567 * events.length;
  const rng = () => (state = (state * 48271) % 2147483647) / 2147483647;
  return events.map((event) => {
    const seen = { refused: null };
    try {
      if (event.do === "edit") editForOracle(hero, event.path, event.value);
      else {
        const answers = event.dice ? { ...event.answers, dice: event.dice } : { ...event.answers, rng };
        const made = (event.do === "roll" ? hero : latest)[event.name](answers);
        Object.assign(seen, { results: made.results, text: String(made) });
        if (event.name !== "act") latest = made;
      }
    } catch (error) {
      if (!(error instanceof RuleError)) return { crash: `${error}` };
      seen.refused = error.message;
    }
    const open = latest && [latest.results, String(latest)];
    return { ...seen, character: hero.to_dict().fields, offers: latest ? latest.offers : [], open };
  });
}
