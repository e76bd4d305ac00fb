// Text that the server has not confirmed waits in the browser's storage, under one key for each tab and draft.
import { post } from "../requests.js";

const prefix = `draft ${document.querySelector("meta[name=draft-owner]").content} `;

export const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("");
export const newKey = () => prefix + randomName();

// Storage may be full or forbidden. Saving to the server goes on without it.
function tolerating(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

export const keep = (key, entry) => tolerating(() => (localStorage.setItem(key, JSON.stringify(entry)), true), false);
export const forget = (key) => tolerating(() => localStorage.removeItem(key));

// Each is [key, {address, text, revision, seen, time}], the newest first.
export function leftBehind() {
  const keys = tolerating(() => Object.keys(localStorage), []).filter((key) => key.startsWith(prefix));
  return keys.map((key) => [key, JSON.parse(localStorage[key])]).sort(([, a], [, b]) => b.time - a.time);
}

// Those of other pages. One that meets a conflict stays until its own page is opened.
export async function sendLeftBehind() {
  const here = [...document.querySelectorAll(".draft")].map((element) => element.dataset.address);
  for (const [key, { address, text, revision, seen }] of leftBehind()) {
    if (here.includes(address)) continue;
    try {
      await post(address, { text, revision, seen: seen.join(" ") });
      if (JSON.parse(localStorage[key]).revision === revision) forget(key);
    } catch {}
  }
}
