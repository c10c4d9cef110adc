// Which part of the browser's storage is this game's. Each part has a record of its game, as a saved character has.

/** @typedef {{ id: string, file: string, titles: string[], names: string[] }} Known `names` are of fields and lists. */
/** @typedef {Known & { uses: string[], systems: string[] }} Game */
/** @typedef {Known & { made: number, copied: string[] }} Stored `copied` has the stores that it has taken in. */
/** @typedef {Record<string, string>} Keys */

/** @param {string} store */
const prefixOf = (store) => `roll20-host/${encodeURIComponent(store)}/`;

/** @type {Stored} */
const NO_GAME = { id: "", file: "", titles: [], names: [], made: 0, copied: [] };

/** A store in format 1 has none. @param {Keys} storage @param {string} store @returns {Stored | undefined} */
function recordOf(storage, store) {
  try {
    const record = JSON.parse(storage[`${prefixOf(store)}game`]);
    return [record.titles, record.names, record.copied].every(Array.isArray) ? record : undefined;
  } catch {
    return undefined;
  }
}

/** As the engines tell. @param {Stored} record @param {Game} game */
function isOwn({ id, file, titles, names }, game) {
  if (game.titles.slice(1).includes(titles[0])) return true;
  if (id && game.id) return id === game.id;
  const shared = names.filter((name) => game.names.includes(name));
  const isAlike = 2 * shared.length >= Math.min(names.length, game.names.length);
  return titles.some((title) => game.titles.includes(title)) || (file === game.file && isAlike);
}

/** Tells whether there was any that `to` lacked. @param {Keys} storage @param {string} from @param {string} to */
function copyCharacters(storage, from, to) {
  const moved = (/** @type {string} */ key) => prefixOf(to) + key.slice(prefixOf(from).length);
  const keys = Object.keys(storage).filter(
    (key) => key.startsWith(`${prefixOf(from)}character/`) && !(moved(key) in storage),
  );
  for (const key of keys) storage[moved(key)] = storage[key];
  return keys.length > 0;
}

/**
 * A game keeps its oldest store. That takes in, once, the characters of any other that turns out to be the game's,
 * and of the games that it is a variant of. `onFound` is called if older characters have come to light.
 * @param {Keys} storage @param {Game} game @param {() => void} onFound
 */
export function chooseStore(storage, game, onFound) {
  const found = Object.keys(storage).flatMap((key) => /^roll20-host\/([^/]+)\/game$/.exec(key)?.slice(1) ?? []);
  const records = new Map(found.map(decodeURIComponent).map((store) => [store, recordOf(storage, store)]));
  const known = [...records].flatMap(([store, record]) => (record ? [{ store, record }] : []));
  const [oldest, ...later] = known
    .filter(({ record }) => isOwn(record, game))
    .sort((a, b) => a.record.made - b.record.made);
  let own = oldest ? oldest.store : game.systems[0];
  while (!oldest && records.get(own)) own += "+";
  const before = oldest ? oldest.record : { ...NO_GAME, made: Date.now() };

  for (const { store } of later) {
    copyCharacters(storage, store, own);
    storage[`${prefixOf(store)}game`] = JSON.stringify(NO_GAME);
    onFound();
  }
  const used = known.filter(({ record }) => game.uses.includes(record.titles[0])).map(({ store }) => store);
  const others = [...game.systems.filter((store) => !records.get(store)), ...used].filter(
    (store) => store !== own && !before.copied.includes(store),
  );
  const isEmpty = !(`${prefixOf(own)}shown` in storage);
  for (const store of others) {
    const shown = storage[`${prefixOf(store)}shown`];
    if (!copyCharacters(storage, store, own) || !shown || !(oldest || isEmpty)) continue;
    storage[`${prefixOf(own)}shown`] = shown;
    onFound();
  }
  const { id, file, titles, names } = game;
  const record = { id: id || before.id, file, titles, names, made: before.made, copied: [...before.copied, ...others] };
  storage[`${prefixOf(own)}game`] = JSON.stringify(record);
  return own;
}
