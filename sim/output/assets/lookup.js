// Finding what held at a moment.

/** How many entries are at or before that time. @param {{t: number}[]} entries @param {number} t */
export function countUntil(entries, t) {
  let low = 0,
    high = entries.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = entries[middle].t <= t ? [middle + 1, high] : [low, middle];
  }
  return low;
}

/**
 * The last entry at or before that time, and the first after it.
 * @template {{t: number}} Entry @param {Entry[]} entries @param {number} t
 * @returns {[Entry | undefined, Entry | undefined]}
 */
export function around(entries, t) {
  const count = countUntil(entries, t);
  return [entries[count - 1], entries[count]];
}

/**
 * A timeline's last value holds up to its end, and none after.
 * @param {Values} values
 * @param {number} stepS
 * @param {number} t
 */
export function valueAt(values, stepS, t) {
  return (t === values.length * stepS ? values.at(-1) : values[Math.floor(t / stepS)]) ?? null;
}

/** @template Item, Key @param {Item[]} items @param {(item: Item) => Key} keyOf @returns {Map<Key, Item[]>} */
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      .push(item);
  }
  return groups;
}
