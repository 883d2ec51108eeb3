// The page's state is in its address's fragment, as #tab?name=value, which no server is sent.

function parts(): [tab: string, query: URLSearchParams] {
  const [, tab = "", query = ""] = /^#?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return [tab, new URLSearchParams(query)];
}

function write(tab: string, query: URLSearchParams): string {
  return `#${tab || "explore"}${query.size > 0 ? "?" : ""}${query}`;
}

export const currentTab = () => parts()[0];
export const addressOf = (tab: string) => write(tab, parts()[1]);
export const recall = (name: string) => parts()[1].get(name);

export function remember(name: string, value: string | null): void {
  const [tab, query] = parts();
  if (query.get(name) === value) return;
  if (value === null) query.delete(name);
  else query.set(name, value);
  history.replaceState(
    null,
    "",
    location.href.replace(/#.*|$/, () => write(tab, query)),
  );
}
