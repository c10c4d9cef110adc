// One game's part of localStorage. Each character and message has its own key, so that two tabs never
// overwrite each other's.

class GameStore {
  /** `choose` gives the name of its part. If the storage fails it, that is `fallback`. */
  constructor(fallback, choose) {
    this.prefix = `roll20-host/${encodeURIComponent(this.attempt(choose) ?? fallback)}/`;
  }

  /** Even reaching for `localStorage` throws when the browser forbids it. */
  attempt(action) {
    try {
      return action(localStorage);
    } catch (error) {
      showNotice(`This browser cannot save the game (${error.name}). Changes will be lost when the page closes.`);
      return undefined;
    }
  }

  /** The saved value, or null. A damaged one is reported and left in place. */
  get(key, isValid = () => true) {
    const text = this.attempt((storage) => storage.getItem(this.prefix + key)) ?? null;
    if (text === null) return null;
    try {
      const value = JSON.parse(text);
      if (isValid(value)) return value;
    } catch {
      // Reported below, like a value of the wrong shape.
    }
    showNotice(`The saved "${key}" is damaged and was skipped.`);
    return null;
  }

  set(key, value) {
    this.attempt((storage) => storage.setItem(this.prefix + key, JSON.stringify(value)));
  }

  remove(key) {
    this.attempt((storage) => storage.removeItem(this.prefix + key));
  }

  /** The ids saved as `kind/id`, oldest first. */
  ids(kind) {
    const start = `${this.prefix}${kind}/`;
    const keys = this.attempt((storage) => Object.keys(storage)) ?? [];
    return keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length)).sort();
  }

  /** Calls `listener(kind, id)` when another tab changes something. */
  watch(listener) {
    addEventListener("storage", ({ key }) => {
      if (key?.startsWith(this.prefix)) listener(...key.slice(this.prefix.length).split("/"));
    });
  }
}
