// Small things on the staff's pages: parts that keep themselves current, and questions before big steps.

const SECONDS_BETWEEN_UPDATES = 4;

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
    await new Promise((resolve) => setTimeout(resolve, SECONDS_BETWEEN_UPDATES * 1000));
    if (!document.hidden) await update();
  }
}

document.addEventListener("click", (event) => {
  event.target.closest("[data-enlarge]")?.parentElement.classList.toggle("large");
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

keepUpdating();
