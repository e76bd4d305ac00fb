// A link carries its key in the fragment. Ask before using it, and keep it out of the history.
import { post } from "./requests.js";

const form = document.getElementById("sign-in");
const problem = document.getElementById("problem");

async function offerKey() {
  const key = location.hash.slice(1);
  if (!key || key === "main") return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const { question } = await post(form.dataset.whose, { key });
    form.key.value = key;
    form.querySelector("h1").textContent = question;
    problem.textContent = "";
    document.getElementById("typing").hidden = true;
    form.querySelector("button").focus();
  } catch (error) {
    problem.textContent = error.message;
  }
}

addEventListener("hashchange", offerKey);
offerKey();
