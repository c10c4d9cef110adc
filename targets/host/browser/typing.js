// A field gives its text to the character only when it is left. Until then the text is kept here, key by key.

/** @typedef {{ get(key: string, isValid: (saved: any) => boolean): any, set(key: string, value: unknown): void, remove(key: string): void }} Store */

export class UnfinishedTyping {
  /** @param {Store} store */
  constructor(store) {
    this.store = store;
  }

  /** @param {string} owner a character's id, or "chat" @param {string} name @param {string} text */
  keep(owner, name, text) {
    this.store.set(`typing/${owner}`, [name, text]);
  }

  /** @param {string} owner */
  forget(owner) {
    this.store.remove(`typing/${owner}`);
  }

  /** @param {string} owner @returns {[name: string, text: string] | null} */
  find(owner) {
    return this.store.get(`typing/${owner}`, (saved) => typeof saved[0] === "string" && typeof saved[1] === "string");
  }
}
