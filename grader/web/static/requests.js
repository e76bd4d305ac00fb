// Talking to the server. A failure is thrown as an Error whose message can be shown as it is.

export async function ask(address, options = {}) {
  const headers = {
    Accept: "application/json",
    "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content,
    ...options.headers,
  };
  let response, reply;
  try {
    response = await fetch(address, { signal: AbortSignal.timeout(90000), ...options, headers });
    reply = await response.json();
  } catch {
    throw Object.assign(new Error(document.body.dataset.offline), { status: 0 });
  }
  if (!response.ok) throw Object.assign(new Error(reply.error), { status: response.status, reply });
  return reply;
}

// `fields` is a FormData or a plain object.
export function post(address, fields) {
  return ask(address, { method: "POST", body: new URLSearchParams(fields) });
}
