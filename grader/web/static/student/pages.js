// What every page of a student's does: times on their own clock, the lesson's pictures, and unsaved text.
import { ask } from "../requests.js";
import { sendLeftBehind } from "./unsaved.js";

const language = document.documentElement.lang;
const format = new Intl.DateTimeFormat(navigator.languages.find((own) => own.startsWith(language.slice(0, 2))) ?? language, {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short",
});

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

function showTimes(root) {
  for (const time of root.querySelectorAll("time")) time.textContent = format.format(new Date(time.dateTime));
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
}

async function drawDemo(slot) {
  for (let seconds = 1; ; seconds = Math.min(2 * seconds, 30)) {
    try {
      const { demo } = await ask(slot.dataset.demo);
      if (demo !== undefined) return void (slot.innerHTML = demo);
    } catch (error) {
      slot.firstElementChild.textContent = error.message;
      if (error.status >= 400 && error.status < 500) return;
    }
    await pause(seconds);
  }
}

showTimes(document);
export const leftBehindSent = sendLeftBehind();
document.querySelectorAll("[data-demo]").forEach(drawDemo);
