// The server's JSON routes. A failure is an Error that carries the server's own sentence.

import { sleep } from "./dom.js";

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server is not answering. Is ./arcade still running?");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** `path` with those `params` that have a value. */
export function link(path, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const get = (path, params) => request(link(path, params));

export const post = (path, body = {}, options = {}) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    ...options,
  });

/** Calls `task` every `ms` while the tab is in view, one call at a time, until it returns false. */
export async function poll(ms, task, onError) {
  const AFTER_ERROR = 3000;
  for (;;) {
    await sleep(ms);
    try {
      if (!document.hidden && (await task()) === false) return;
    } catch (error) {
      onError(error);
      await sleep(AFTER_ERROR);
    }
  }
}
