// The marking page. Whatever the server does, what the marker typed stays on screen until it is saved.
import { post } from "./requests.js";
import { drawPlots } from "./staff.js";

const byId = (id) => document.getElementById(id);
const fields = () => [...byId("mark").querySelectorAll("input:not([type=hidden]), textarea")];
const isBox = (field) => field.type === "checkbox";
const changed = () => fields().filter((f) => (isBox(f) ? f.checked !== f.defaultChecked : f.value !== f.defaultValue));
const typed = () => JSON.stringify(fields().map((field) => (isBox(field) ? field.checked : field.value)));
let isBusy = false;

async function fetchPage(address) {
  let response;
  try {
    response = await fetch(address);
    return { page: new DOMParser().parseFromString(await response.text(), "text/html"), address: response.url };
  } catch {
    throw new Error(document.body.dataset.offline);
  }
}

function show({ page, address }, keep = []) {
  const questionIsOpen = byId("question")?.open;
  document.querySelector("main").replaceChildren(...page.querySelector("main").childNodes);
  document.querySelector(".topbar").replaceWith(page.querySelector(".topbar"));
  document.title = page.title;
  if (address !== location.href) history.pushState(null, "", address);
  if (byId("question")) byId("question").open = questionIsOpen;
  restore(keep);
  drawPlots();
}

function restore(earlier) {
  for (const old of earlier) {
    const field = fields().find((each) => each.name === old.name && (!isBox(old) || each.value === old.value));
    if (field) Object.assign(field, isBox(old) ? { checked: old.checked } : { value: old.value });
  }
  showSum();
}

function focusPoints() {
  (byId("points") ?? document.querySelector("main [autofocus]"))?.focus({ preventScroll: true });
  byId("points")?.select();
}

// Leaves only if nothing was typed since `sent`.
async function go(address, sent) {
  const next = await fetchPage(address);
  if (typed() !== sent) return false;
  show(next);
  scrollTo(0, 0);
  focusPoints();
  return true;
}

async function save(form, submitter) {
  const sent = typed(), here = location.href, values = JSON.parse(sent);
  if (!changed().length && !submitter?.name) return go(form.dataset.onward, sent);
  const reply = await post(here, new FormData(form, submitter));
  form.elements.after.value = reply.after;
  fields().forEach((field, n) => {
    const [now, usual] = isBox(field) ? ["checked", "defaultChecked"] : ["value", "defaultValue"];
    Object.assign(field, { [usual]: values[n], [now]: field[now] });
  });
  const announce = () => {
    const link = Object.assign(document.createElement("a"), { href: here, textContent: reply.saved });
    if (reply.saved) byId("saved")?.replaceChildren(link);
  };
  announce();
  if (typed() === sent && (await go(reply.stay ? here : form.dataset.onward, sent))) announce();
  else byId("problem").textContent = form.dataset.typedSince;
}

async function saveComment(form, submitter) {
  const entered = new FormData(form, submitter), isNew = !entered.get("version");
  if (isNew) entered.delete("version");
  const { id } = await post(form.getAttribute("action"), entered);
  byId("editing").close();
  await reloadComments();
  if (isNew) byId("reusable").querySelector(`[name=comments][value="${id}"]`).checked = true;
  showSum();
  focusPoints();
}

// The mark itself is left as the marker saw it, so that a newer one is still noticed on saving.
async function reloadComments() {
  const { page } = await fetchPage(location.href);
  const before = new Map([...byId("reusable").querySelectorAll("input")].map((box) => [box.value, box]));
  byId("reusable").replaceWith(page.getElementById("reusable"));
  byId("total").replaceWith(page.getElementById("total"));
  for (const box of byId("reusable").querySelectorAll("input")) {
    const { defaultChecked = false, checked = false } = before.get(box.value) ?? {};
    Object.assign(box, { defaultChecked, checked });
  }
}

// What a newer mark holds comes on screen. The fields that this marker changed keep their text.
async function catchUp(form) {
  if (form.id !== "mark") return reloadComments();
  const fresh = await fetchPage(location.href);
  if (!fresh.page.getElementById("mark")) return;
  show(fresh, changed());
  focusPoints();
}

async function attempt(form, action) {
  if (isBusy) return;
  isBusy = true;
  form.setAttribute("aria-busy", "true");
  form.querySelector("[role=alert]").textContent = "";
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  try {
    await action();
  } catch (error) {
    if (error.reply?.newer) await catchUp(form).catch(() => {});
    const shown = byId("editing").open ? form : byId("mark");
    shown.querySelector("[role=alert]").textContent = error.message;
    shown.elements[error.reply?.field]?.setAttribute("aria-invalid", "true");
    shown.elements[error.reply?.field]?.focus();
  } finally {
    isBusy = false;
    form.removeAttribute("aria-busy");
  }
}

// A preview of what mark_form.py and the scoring will make of the fields.
function showSum() {
  const form = byId("mark");
  if (!form) return;
  const number = (text) => (text.trim() ? Number(text.normalize("NFKC").replace(/[,。·]/, ".")) : null);
  const most = Number(form.max_points.value), extra = number(form.extra_credit.value) ?? 0;
  const changes = [...form.querySelectorAll("[name=comments]:checked")].map((box) => Number(box.dataset.points));
  let start = number(form.dataset.automatic);
  if (form.dataset.question && changes.some(Boolean)) start = Math.max(...changes) > 0 ? 0 : most;
  if (form.outdated) start = null;
  form.points.placeholder = start ?? "";
  const base = number(form.points.value) ?? start;
  const sum = Math.min(Math.max(changes.reduce((a, b) => a + b, base), 0), most) + extra;
  const isShown = base !== null && base <= most && (extra || changes.some(Boolean)) && !Number.isNaN(sum);
  byId("sum").textContent = isShown ? `→ ${Number(sum.toFixed(2))}` : "";
}

function editComment({ version, text, change, uses }) {
  const form = byId("editing").querySelector("form");
  form.version.value = version;
  form.text.value = text;
  form.change.value = change;
  form.querySelector("[role=alert]").textContent = "";
  byId("uses").textContent = uses;
  byId("delete").hidden = !version;
  byId("editing").showModal();
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!form.closest(".panel") || submitter?.formMethod === "dialog") return;
  event.preventDefault();
  attempt(form, () => (form.id === "mark" ? save : saveComment)(form, submitter));
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-version]");
  if (button) editComment(button.dataset);
});

document.addEventListener("keydown", (event) => {
  if (!byId("mark") || event.isComposing) return;
  if (event.key === "Enter" && event.repeat && event.target.matches("input")) return event.preventDefault();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return event.target.form?.requestSubmit();
  if (!event.altKey || event.ctrlKey || event.metaKey || byId("editing").open) return;
  const digit = /^Digit([1-9])$/.exec(event.code);
  const link = byId({ ArrowUp: "previous", ArrowDown: "next" }[event.key]);
  const target = digit ? byId("reusable").querySelectorAll("input")[digit[1] - 1] : link;
  if (!target) return;
  event.preventDefault();
  target.click();
});

document.addEventListener("input", showSum);
addEventListener("popstate", () => location.hash || location.reload());
addEventListener("beforeunload", (event) => {
  if (byId("mark") && changed().length) event.preventDefault();
});
showSum();
focusPoints();
