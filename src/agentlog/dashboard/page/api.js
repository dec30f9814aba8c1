// The token is kept in localStorage, since a cookie would go to every port of this host.

import { parse, write } from "./json.js";

const KEY = "agentlog-token";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Unreachable extends Error {
  constructor() {
    super("The server does not answer. Is agentlog serve still running?");
  }
}

export const hasToken = () => !!localStorage.getItem(KEY);
export const signIn = (token) => localStorage.setItem(KEY, token.trim().replace(/[^ -~]/g, ""));

/** path`/runs/${id}` escapes what it is given. */
export const path = (texts, ...parts) => String.raw(texts, ...parts.map(encodeURIComponent));

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export const get = (address, values = {}) => request(`${address}?${query(values)}`, {});
export const post = (address, body) => request(address, { method: "POST", body: write(body) });

async function request(address, options) {
  const headers = {
    Authorization: `Bearer ${localStorage.getItem(KEY) ?? ""}`,
    "Content-Type": "application/json",
  };
  let response, data;
  try {
    response = await fetch(address, { ...options, headers });
    data = parse(await response.text());
  } catch {
    throw new Unreachable();
  }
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
