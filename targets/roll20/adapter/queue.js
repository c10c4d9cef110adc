// Each character's events are handled one at a time, so that none reads what another is about to change.

const STUCK_AFTER = 15000;

/** @type {Map<string, { key?: string, start: () => void }[]>} */
const queues = new Map();

/** Roll20 does not promise this function. Without it, all characters share one queue. */
export const activeCharacter = () => (typeof getActiveCharacterId === "function" ? getActiveCharacterId() : "");

/** Work is ignored while other work with its `key` waits. @param {string | undefined} key @param {(done: () => void) => void} work */
export function enqueue(key, work) {
  const owner = activeCharacter();
  const queue = queues.get(owner) || [];
  queues.set(owner, queue);
  if (key && queue.some((job) => job.key === key)) return;
  const start = () => {
    // A callback that never comes must not lock the sheet for good.
    const timer = setTimeout(() => queues.delete(owner), STUCK_AFTER);
    work(() => {
      clearTimeout(timer);
      queue.shift();
      if (queue.length) queue[0].start();
    });
  };
  if (queue.push({ key, start }) === 1) start();
}
