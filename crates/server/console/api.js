// Calls to the server. The key lives in this tab's session storage, and goes nowhere but into a header.

const KEY = "memory-key";

/** Its `status` is 0 if no answer came, in which case a change may have been made all the same. */
export class Refusal extends Error {
  constructor(status, body) {
    super(Array.isArray(body.error) ? body.error[0].message : `${body.error}. ${body.details ?? ""}`.trim());
    this.status = status;
  }
}

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, key.trim());
export const dropKey = () => sessionStorage.removeItem(KEY);

export async function call(name, body = {}) {
  const unanswered = () => {
    throw new Refusal(0, { error: "The server did not answer" });
  };
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${sessionStorage.getItem(KEY)}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(unanswered);
  if (response.ok) return response.json().catch(unanswered);
  const reply = await response.json().catch(() => ({ error: `The server answered ${response.status}` }));
  throw new Refusal(response.status, reply);
}

/** Returns a function that, each time it is called, outdates the checks that it handed out before. */
export function turns() {
  let latest = 0;
  return () => {
    const mine = ++latest;
    return () => mine === latest;
  };
}
