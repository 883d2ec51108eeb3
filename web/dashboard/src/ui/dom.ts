type Tags = HTMLElementTagNameMap;

/** A string among the children becomes a text node, so data is never read as markup. */
export function element<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]> = {},
  ...children: (Node | string)[]
): Tags[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Found;
}

export function cardHeader(title: string, ...rest: Node[]): HTMLElement {
  return element("header", {}, element("h2", { title }, title), ...rest);
}

export function chooser(
  ariaLabel: string,
  choices: readonly string[],
  chosen: string,
  onChoose: (choice: string) => void,
): HTMLElement {
  const options = choices.map((value) =>
    element("option", { value, selected: value === chosen }, value),
  );
  const select = element(
    "select",
    { ariaLabel, onchange: () => onChoose(select.value) },
    ...options,
  );
  return select;
}

export function problem(error: unknown): HTMLElement {
  return element("p", { className: "problem", role: "alert" }, messageOf(error));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Calls `redraw` when the width of `target` changes, as it does on being shown again. */
export function onWidthChange(target: HTMLElement, redraw: () => void): void {
  let width = 0;
  new ResizeObserver(() => {
    if (target.clientWidth === width) return;
    width = target.clientWidth;
    requestAnimationFrame(redraw);
  }).observe(target);
}
