import { byId } from "./dom.ts";

export function showLoading(step: string, share?: number): void {
  const loading = byId("loading");
  loading.hidden = false;
  loading.querySelector("span")?.replaceChildren(step);
  const bar = loading.querySelector("progress");
  if (share === undefined) bar?.removeAttribute("value");
  else bar?.setAttribute("value", String(share));
}

export function showProblem(message: string): void {
  byId("problem").textContent = message;
  byId("problem").hidden = message === "";
}
