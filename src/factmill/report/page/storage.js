// This file's own corner of the browser's storage. Every tab on the file shares `localStorage`.

const PREFIX = `factmill:${location.pathname}:`;

/**
 * Wait for this before using any storage. Chromium now and then gives a file that asks at once an
 * empty storage that keeps nothing. Any answer from the browser shows that it knows the page.
 */
const storageReady = () => Promise.allSettled([navigator.locks?.query()]);

const storage = {
  /** What the browser refused to keep, which lasts as long as the page does. */
  refused: new Map(),

  entries() {
    try {
      const kept = Object.entries(localStorage)
        .filter(([name]) => name.startsWith(PREFIX))
        .map(([name, value]) => [name.slice(PREFIX.length), JSON.parse(value)]);
      return new Map([...kept, ...this.refused]);
    } catch {
      return new Map(this.refused);
    }
  },

  set(name, value) {
    try {
      localStorage.setItem(PREFIX + name, JSON.stringify(value));
      this.refused.delete(name);
    } catch {
      this.refused.set(name, value);
    }
  },

  remove(name) {
    this.refused.delete(name);
    try {
      localStorage.removeItem(PREFIX + name);
    } catch {
      // A browser without storage has nothing to remove.
    }
  },
};

/** What this tab showed before a reload. A browser without storage starts at the top. */
const lastView = {
  get() {
    try {
      return JSON.parse(sessionStorage.getItem(PREFIX));
    } catch {
      return null;
    }
  },

  set(view) {
    try {
      sessionStorage.setItem(PREFIX, JSON.stringify(view));
    } catch {
      // No verdict depends on it.
    }
  },
};
