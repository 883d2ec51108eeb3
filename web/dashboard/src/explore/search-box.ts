import type { Column } from "sluice";

import { identifier, joined, sql, type Sql } from "../data/sql.ts";
import { element } from "../ui/dom.ts";
import type { Filters } from "./filters.ts";

const OWNER = "search";

/** Every word must be in some column, in any case. */
function holdsEach(words: string[], columns: Column[]): Sql {
  const isInAny = (word: string) =>
    joined(
      columns.map(({ name }) => sql`contains(lower(${identifier(name)}), lower(${word}))`),
      " or ",
    );
  return joined(
    words.map((word) => sql`(${isInAny(word)})`),
    " and ",
  );
}

/** Filters every view by words, or by "a phrase", in the columns of text. */
export function searchBox(columns: Column[], filters: Filters, signal: AbortSignal): HTMLElement {
  const box = element("input", {
    type: "search",
    className: "search",
    ariaLabel: "Search",
    placeholder: `Search ${columns.map(({ name }) => name).join(", ")}`,
    spellcheck: false,
    value: filters.get(OWNER)?.description ?? "",
  });
  const wordsIn = (text: string) =>
    [...text.matchAll(/"([^"]+)"?|([^\s"]+)/g)].map(([, phrase, word]) => phrase ?? word ?? "");
  box.oninput = () => {
    const words = wordsIn(box.value);
    const filter = {
      title: "Search",
      description: box.value,
      condition: holdsEach(words, columns),
    };
    filters.set(OWNER, words.length > 0 ? filter : null);
  };
  const emptyIfCleared = () => {
    if (!filters.get(OWNER) && wordsIn(box.value).length > 0) box.value = "";
  };
  filters.addEventListener("change", emptyIfCleared, { signal });
  return box;
}
