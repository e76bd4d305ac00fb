// A written question's page: the answer, its preview, and whether it has been handed in.
import { post } from "../requests.js";
import { Draft } from "./draft.js";
import { fill } from "./pages.js";

const element = document.querySelector(".draft");
const area = element.querySelector("textarea");
const button = document.getElementById("hand-in");
const box = {
  get: () => area.value,
  set: (text) => (area.value = text),
  focus: () => area.focus(),
  onChange: (listener) => area.addEventListener("input", listener),
};
const draft = new Draft(element, box, (reply) => fill(reply.pieces));

// The server hands in an answer that has rested. This only finds out that it has.
setInterval(() => document.hidden || !document.querySelector("[data-state=due_in]") || draft.sync(), 10000);

button.onclick = async () => {
  if (!(await draft.sync())) return;
  try {
    fill((await post(button.dataset.address, {})).pieces);
  } catch (error) {
    element.querySelector(".trouble").textContent = error.message;
  }
};
document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "Enter") button.click();
});
