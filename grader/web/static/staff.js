// Small things on the staff's pages: parts that keep themselves current, and questions before big steps.
import { post } from "./requests.js";

const SECONDS_BETWEEN_UPDATES = 4;
let wantsPlots = false;

// Once a marker has asked for them, they are drawn for each next student too.
export async function drawPlots() {
  const button = document.querySelector("[data-draw]");
  if (!button || !wantsPlots) return;
  const section = button.closest("section"), status = section.querySelector("[role=status]");
  status.textContent = button.dataset.busy;
  button.hidden = true;
  try {
    const { plots } = await post(button.dataset.draw, {});
    for (const src of plots) {
      const figure = Object.assign(document.createElement("figure"), { className: "large" });
      figure.append(Object.assign(new Image(), { src, alt: button.dataset.done }));
      section.querySelector(".plots").append(figure);
    }
    status.textContent = plots.length ? button.dataset.done : button.dataset.none;
  } catch (error) {
    status.textContent = error.message;
    button.hidden = false;
  }
}

async function update() {
  const problem = document.getElementById("live-problem");
  try {
    const response = await fetch(location.href, { redirect: "error" });
    if (!response.ok) throw new Error();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (!fresh?.hasAttribute("data-live")) return location.reload();
      const inUse = part.querySelector(":focus-visible") || !getSelection().isCollapsed;
      if (!inUse && !part.isEqualNode(fresh)) part.replaceWith(fresh);
    }
    problem.textContent = "";
  } catch {
    problem.textContent = problem.dataset.message;
  }
}

async function keepUpdating() {
  while (document.querySelector("[data-live]")) {
    const seconds = document.querySelector("[data-live]").dataset.live || SECONDS_BETWEEN_UPDATES;
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (!document.hidden) await update();
  }
}

document.addEventListener("click", (event) => {
  event.target.closest("[data-enlarge]")?.parentElement.classList.toggle("large");
  if (event.target.closest("[data-draw]")) {
    wantsPlots = true;
    drawPlots();
  }
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

keepUpdating();
