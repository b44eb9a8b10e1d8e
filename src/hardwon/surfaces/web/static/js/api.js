// Calls to the server, and what is known about it.

import { recall, save } from "./saved.js";

export const EVERY_PROJECT = "*";

export const server = {
  version: "",
  store: "",
  read_only: true,
  project: null,
  projects: [],
  home: EVERY_PROJECT,
};

const NO_ANSWER = "The server does not answer. Is `hardwon serve` still running?";
const PROXY_ERRORS = {
  413: "The proxy in front of the server refuses a text this long.",
  502: NO_ANSWER,
  504: NO_ANSWER,
};

class Failure extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** Learn what is being served. The page opens on the server's project if that has records. */
export async function connect() {
  const [about, projects] = await Promise.all([request("server"), request("projects", {})]);
  Object.assign(server, about, { projects });
  server.home = about.project && findProject(about.project) ? about.project : EVERY_PROJECT;
}

/** Ask for the projects again, and return whether their names have changed. */
export async function refreshProjects() {
  const names = () => JSON.stringify(server.projects.map(({ name }) => name).sort());
  const before = names();
  server.projects = await request("projects", {});
  return names() !== before;
}

/** The stored project with this name or former name. The global records have the empty name. */
export function findProject(name) {
  return server.projects.find((one) => (one.name ?? "") === name || one.aliases.includes(name));
}

/** The name that the store has for a project that an address names in short. */
export async function fullName(name) {
  return (await request(`server?${new URLSearchParams({ project: name })}`)).project;
}

/** Call the method of `Memory` with this name, in the project that the address names. */
export function call(method, given = {}) {
  return request(method, { project: project(), ...given });
}

/** The record with this id or key; null if there is none. */
export function findRecord(id_or_key) {
  const orNull = (error) => (error.code === "not_found" ? null : Promise.reject(error));
  return call("get", { id_or_key }).catch(orNull);
}

/** What `paged` needs to fetch a list from a method that takes a limit and an offset. */
export function pagesOf(method, given) {
  return (limit, offset) => call(method, { ...given, limit, offset });
}

export function project() {
  return new URLSearchParams(location.search).get("project") ?? server.home;
}

/** Move a token out of the address, so that a copied link does not give it away. */
export function takeToken() {
  const token = tokenIn(location.hash);
  if (token) {
    save("token", token);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return Boolean(token);
}

/** The token in an address. It is not read as a query would be: a token may hold `+` or `&`. */
export function tokenIn(address) {
  const token = /#token=(.+)/.exec(address)?.[1];
  try {
    return token && decodeURIComponent(token);
  } catch {
    return token;
  }
}

/** Whether the bytes of forgotten records are still in the store's files. */
export async function erasureWaits() {
  return (await request("server")).erasure_waits;
}

async function request(method, body) {
  const token = recall("token") ?? "";
  if (!/^[!-~]+$/.test(token)) throw unauthorized();
  const response = await fetch(`/api/${method}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Failure({ code: "offline", message: NO_ANSWER });
  });
  if (response.ok) return response.json();
  // A proxy's error is not in our shape.
  const { error } = await response.json().catch(() => ({}));
  if (error?.code === "unauthorized") throw unauthorized();
  const message =
    PROXY_ERRORS[response.status] ?? `The server answered with status ${response.status}.`;
  throw new Failure(error ?? { code: "error", message });
}

function unauthorized() {
  dispatchEvent(new Event("unauthorized"));
  const message = "The server asked for another token. Give it, and then try again.";
  return new Failure({ code: "unauthorized", message });
}
