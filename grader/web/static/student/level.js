// A level's page: its editors, Run and Evaluate.
import { ask, post } from "../requests.js";
import { Draft, syncAll } from "./draft.js";
import { Editor } from "./editor.js";
import { fill, isTemporary, leftBehindSent, pause } from "./pages.js";

const [results, runButton, evaluateButton] = ["results", "run", "evaluate"].map((id) => document.getElementById(id));
const editors = new Map();
for (const element of document.querySelectorAll(".draft")) {
  const editor = new Editor(element.querySelector(".editor"));
  editors.set(element.dataset.cell, editor);
  new Draft(element, editor);
}

// Only the latest request may fill the results.
let turn = 0;

function showLine(kind, text) {
  results.replaceChildren(Object.assign(document.createElement("p"), { className: kind, textContent: text }));
  results.filledWith = null;
  announce(text);
}

function announce(text) {
  document.getElementById("announcement").textContent = text;
}

function show(html, errors) {
  fill({ results: html });
  results.scrollTop = 0;
  announce(results.querySelector("[data-headline]").textContent);
  for (const [cell, editor] of editors) {
    editor.mark(errors.filter(([own]) => own === cell).map(([, ...error]) => error));
  }
}

function showOutput({ pieces, errors }) {
  show(pieces.output, errors);
  for (const output of results.querySelectorAll("[data-output-of]")) {
    const slot = document.querySelector(`[data-drawn-by="${output.dataset.outputOf}"]`);
    if (slot) slot.innerHTML = output.innerHTML;
  }
}

// A reply names the next thing to ask for: the verdict again, or the total. The attempt is stored already.
async function follow(reply) {
  const own = turn;
  for (let round = 0; own === turn; round++) {
    const { verdict, ...others } = reply.pieces ?? {};
    if (verdict) show(verdict, reply.errors);
    fill(others);
    if (!reply.next) return;
    await pause(Math.min(round, 15));
    try {
      reply = await ask(reply.next);
    } catch (error) {
      if (!isTemporary(error)) return own === turn && showLine("callout urgent", error.message);
      reply = { next: reply.next };
    }
  }
}

async function press(button, then) {
  if (button.disabled || button.ariaDisabled === "true") return;
  button.ariaDisabled = "true"; // `disabled` would drop the keyboard's place
  try {
    await leftBehindSent;
    if (!(await syncAll())) return document.querySelector(".conflict:not([hidden]), .trouble:not(:empty)")?.scrollIntoView();
    const own = ++turn;
    showLine("placeholder", button.dataset.busy);
    results.firstChild.prepend(Object.assign(document.createElement("i"), { className: "spinner" }));
    results.classList.add("fresh");
    results.scrollIntoView({ block: "nearest" });
    await post(button.dataset.address, {}).then(
      (reply) => void (own === turn && then(reply)),
      (error) => own === turn && showLine("callout urgent", error.message),
    );
  } finally {
    button.ariaDisabled = "false";
  }
}

runButton.onclick = () => press(runButton, showOutput);
evaluateButton.onclick = () => press(evaluateButton, follow);
document.addEventListener(
  "keydown",
  (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "s") syncAll();
    else (event.shiftKey ? evaluateButton : runButton).click();
  },
  true,
);
if (results.dataset.last) follow({ next: results.dataset.last });
