// The token is kept in localStorage, since a cookie would go to every port of this host.

const KEY = "agentlog-token";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const signIn = (token) => localStorage.setItem(KEY, token.trim().replace(/[^ -~]/g, ""));

/** path`/runs/${id}` escapes what it is given. */
export const path = (texts, ...parts) => String.raw(texts, ...parts.map(encodeURIComponent));

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export const get = (address, values = {}) => request(`${address}?${query(values)}`, {});
export const post = (address, body) => request(address, { method: "POST", body: JSON.stringify(body) });

async function request(address, options) {
  const headers = {
    Authorization: `Bearer ${localStorage.getItem(KEY) ?? ""}`,
    "Content-Type": "application/json",
  };
  const response = await fetch(address, { ...options, headers });
  const data = await response.json();
  if (!response.ok) throw new Refusal(response.status, data.error);
  return data;
}

/** Gives a loader whose answer is shown only if no later one was asked for. */
export function newestOnly(show, fail) {
  let newest = 0;
  return async (asking) => {
    const own = ++newest;
    try {
      const data = await asking;
      if (own === newest) show(data);
    } catch (error) {
      if (own === newest) fail(error);
    }
  };
}
