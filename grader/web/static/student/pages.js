// What every page of a student's does: times on their own clock, the lesson's pictures, and unsaved text.
import { ask } from "../requests.js";
import { sendLeftBehind } from "./unsaved.js";

const language = document.documentElement.lang;
const locale = navigator.languages.find((own) => own.startsWith(language.slice(0, 2))) ?? language;
const clock = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
const zones = new Intl.DateTimeFormat(locale, { timeZoneName: "short" });
const LONGEST_WAIT = 24 * 3600;
let staleTimer;
let refreshes = 0;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
export const isTemporary = (error) => error.status === 0 || error.status >= 500;

function showTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    const zone = zones.formatToParts(date).find((part) => part.type === "timeZoneName");
    time.textContent = `${clock.format(date)} ${zone.value}`;
  }
}

// The server says when the points or the cost of lateness will change. Not the whole class asks in one second.
function refreshWhenStale() {
  clearTimeout(staleTimer);
  const { staleIn, address } = document.querySelector("[data-stale-in]")?.dataset ?? {};
  if (!address) return;
  const refresh = () => {
    refreshes++;
    ask(address).then(
      (reply) => fill(reply.pieces),
      (error) => isTemporary(error) && (staleTimer = setTimeout(refresh, 10000)),
    );
  };
  const spread = Math.min(2 * refreshes, 30) + 3 * Math.random();
  staleTimer = setTimeout(refresh, 1000 * (Math.min(staleIn, LONGEST_WAIT) + spread));
}

// `pieces` holds the server's HTML, by the id of the element that each fills.
export function fill(pieces) {
  for (const [id, html] of Object.entries(pieces)) {
    const element = document.getElementById(id);
    if (!element || element.filledWith === html) continue;
    const link = element.contains(document.activeElement) && document.activeElement.getAttribute("href");
    element.innerHTML = element.filledWith = html;
    showTimes(element);
    if (link) element.querySelector(`[href="${link}"]`)?.focus();
  }
  if (pieces.progress) refreshWhenStale();
}

async function drawDemo(slot) {
  for (let seconds = 1; ; seconds = Math.min(2 * seconds, 30)) {
    try {
      const { demo } = await ask(slot.dataset.demo);
      if (demo !== undefined) return void (slot.innerHTML = demo);
    } catch (error) {
      slot.firstElementChild.textContent = error.message;
      if (!isTemporary(error)) return;
    }
    await pause(seconds);
  }
}

showTimes(document);
refreshWhenStale();
export const leftBehindSent = sendLeftBehind();
document.querySelectorAll("[data-demo]").forEach(drawDemo);

// A formula or a table that is wider than its pane scrolls, and so needs a stop for the keyboard.
function offerScrolling() {
  for (const wide of document.querySelectorAll(".prose :is(.math, table)")) {
    if (wide.scrollWidth > wide.clientWidth) wide.tabIndex = 0;
  }
}
document.fonts.ready.then(offerScrolling);
addEventListener("resize", offerScrolling);
