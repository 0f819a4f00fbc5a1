// A page keeps its settings in the query string, so that a link or a reload brings them back.

import { link } from "./api.js";

export const params = () => Object.fromEntries(new URLSearchParams(location.search));

export function setParams(changes) {
  history.replaceState(null, "", link(location.pathname, { ...params(), ...changes }));
  dispatchEvent(new Event("paramschange"));
}

/** The parameter `name` if it is one of `allowed`, else `fallback`. */
export const oneOf = (name, allowed, fallback) =>
  allowed.includes(params()[name]) ? params()[name] : fallback;
