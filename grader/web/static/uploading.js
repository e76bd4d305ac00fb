// Sends the chosen files piece by piece, then the form.
import { ask } from "./requests.js";

const form = document.getElementById("upload");
const bar = form.querySelector("progress");
const problem = form.querySelector("[role=alert]");
const pieceBytes = Number(form.dataset.pieceBytes);

async function send(upload, field, file) {
  for (let offset = 0; offset === 0 || offset < file.size; offset += pieceBytes) {
    const body = file.slice(offset, offset + pieceBytes);
    const query = new URLSearchParams({ upload, field, name: file.name, offset });
    await ask(`${form.dataset.pieces}?${query}`, { method: "POST", body, signal: null });
    bar.value += body.size;
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const inputs = [...form.querySelectorAll("[type=file]")];
  const files = inputs.flatMap((input) => [...input.files].map((file) => [input.id, file]));
  const random = crypto.getRandomValues(new Uint8Array(16));
  const upload = Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
  Object.assign(bar, { hidden: false, max: files.reduce((sum, [, file]) => sum + file.size, 1), value: 0 });
  event.submitter.disabled = true;
  problem.textContent = "";
  try {
    for (const [field, file] of files) await send(upload, field, file);
    form.elements.upload.value = upload;
    form.elements.count.value = files.length;
    form.submit();
  } catch (error) {
    problem.textContent = error.message;
    bar.hidden = true;
    event.submitter.disabled = false;
  }
});
