// Keeps one editor's text saved. A save names the revisions that this tab has seen, and the server refuses any other.
import { ask } from "../requests.js";
import { isTemporary } from "./pages.js";
import { forget, keep, leftBehind, newKey, randomName } from "./unsaved.js";

const PAUSE = 700;
const RETRY = 3000;
const KEEPALIVE_BYTES = 60000;
const drafts = [];

export class Draft {
  // `box` has get(), set(text) and onChange(listener). `onReply` hears each reply of the server.
  constructor(element, box, onReply = () => {}) {
    Object.assign(this, { element, box, onReply, address: element.dataset.address, key: newKey() });
    this.queue = Promise.resolve();
    this.adopt(JSON.parse(element.dataset.current));
    this.recover();
    box.onChange(() => this.changed());
    for (const button of element.querySelectorAll("[data-keep]")) {
      button.onclick = () => this.settle(button.dataset.keep === "mine");
    }
    drafts.push(this);
  }

  get isChanged() {
    return this.box.get() !== this.savedText || this.seen.length > 1;
  }

  adopt({ text, revision }) {
    this.savedText = text;
    this.seen = [revision];
    this.revision = null;
    if (this.box.get() !== text) {
      this.isSetting = true;
      this.box.set(text);
      this.isSetting = false;
      this.savedText = this.box.get(); // an editor may change line ends
    }
  }

  recover() {
    const found = leftBehind().find(([, entry]) => entry.address === this.address);
    if (!found) return;
    const [key, { text, revision, seen }] = found;
    if (text !== this.savedText) {
      this.box.set(text);
      this.seen = [...seen, revision];
      this.changed();
    }
    forget(key);
  }

  changed() {
    if (this.isSetting) return;
    this.revision = randomName();
    this.remember();
    if (!this.hasFailed) this.show("saving");
    // Steady typing must not put the save off for ever.
    this.timer ??= setTimeout(() => this.sync(), PAUSE);
  }

  remember() {
    const { address, revision, seen } = this;
    this.isKept = keep(this.key, { address, text: this.box.get(), revision, seen, time: Date.now() });
  }

  // Sends this tab's changes or, if it has none, takes in another's. Gives whether both now agree.
  sync(fields = {}) {
    clearTimeout(this.timer);
    this.timer = null;
    return (this.queue = this.queue.then(() => this.exchange(fields)));
  }

  async exchange(fields) {
    if (this.theirs) return false;
    const text = this.box.get();
    const body = new URLSearchParams(this.isChanged ? { ...this.offer(), ...fields } : {});
    let reply;
    try {
      const keepalive = String(body).length < KEEPALIVE_BYTES;
      reply = await ask(this.address, { method: "POST", body, keepalive, signal: AbortSignal.timeout(15000) });
    } catch (error) {
      return this.failed(error);
    }
    if (this.box.get() === text) {
      this.adopt(reply);
      forget(this.key);
    } else if (body.has("text")) {
      Object.assign(this, { savedText: text, seen: [reply.revision] });
      this.remember();
    }
    if (body.has("text") || this.hasFailed) this.show(this.isChanged ? "saving" : "saved");
    this.onReply(reply);
    return true;
  }

  // The revision counts as seen at once: it may be stored although no reply comes.
  offer() {
    this.revision ??= randomName();
    if (!this.seen.includes(this.revision)) this.seen.push(this.revision);
    this.remember();
    return { text: this.box.get(), revision: this.revision, seen: this.seen.join(" ") };
  }

  failed(error) {
    if (error.status === 409) {
      this.theirs = error.reply;
      this.element.querySelector(".conflict pre").textContent = error.reply.text;
      this.element.querySelector(".conflict").hidden = false;
    } else if (isTemporary(error)) {
      this.timer ??= setTimeout(() => this.sync(), RETRY);
    }
    this.show(this.isChanged ? "unsaved" : "saved", error.status === 409 ? "" : error.message);
    this.hasFailed = true;
    return false;
  }

  settle(keepMine) {
    const theirs = this.theirs;
    this.theirs = null;
    this.element.querySelector(".conflict").hidden = true;
    if (keepMine) this.seen.push(theirs.revision);
    else this.adopt(theirs);
    this.sync(keepMine ? { overwrite: "yes" } : {});
    this.box.focus();
  }

  show(state, trouble = "") {
    const status = this.element.querySelector(".saving");
    if (status.textContent !== status.dataset[state]) status.textContent = status.dataset[state];
    status.classList.toggle("unsaved", state === "unsaved");
    this.element.querySelector(".trouble").textContent = trouble;
    this.hasFailed = false;
  }
}

export async function syncAll() {
  return (await Promise.all(drafts.map((draft) => draft.sync()))).every(Boolean);
}

document.addEventListener("visibilitychange", () => {
  for (const draft of drafts) if (!document.hidden || draft.isChanged) draft.sync();
});
addEventListener("focus", syncAll);
addEventListener("online", syncAll);
addEventListener("beforeunload", (event) => {
  if (drafts.some((draft) => draft.isChanged && (draft.hasFailed || !draft.isKept))) event.preventDefault();
});

// A reset or a restore keeps what it replaces, so that must have reached the server. Signing out must lose nothing.
document.addEventListener("submit", async (event) => {
  if (!drafts.some((draft) => draft.isChanged)) return;
  event.preventDefault();
  if ((await syncAll()) && !drafts.some((draft) => draft.isChanged)) event.target.requestSubmit(event.submitter);
});
