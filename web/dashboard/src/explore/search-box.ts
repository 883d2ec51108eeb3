import type { Column } from "sluice";

import type { Dataset, Lookup } from "../data/dataset.ts";
import { identifier, joined, sql, type Sql } from "../data/sql.ts";
import { element } from "../ui/dom.ts";
import type { Filters } from "./filters.ts";

const OWNER = "search";

/** In any case, in some column or in what the lookup shows beside one. */
function holds(word: string, columns: Column[], lookup: Lookup | undefined): Sql {
  const keys = [...(lookup?.texts ?? [])]
    .filter(([, text]) => text.includes(word.toLowerCase()))
    .map(([key]) => sql`${key}`);
  const terms = columns.map(({ name }) => {
    const own = sql`contains(lower(${identifier(name)}), lower(${word}))`;
    if (keys.length === 0 || !lookup?.from.includes(name)) return own;
    return sql`${own} or ${identifier(name)} in (${joined(keys, ", ")})`;
  });
  return sql`(${joined(terms, " or ")})`;
}

/** Filters every view by words, or by "a phrase". There is none without a column of text. */
export function searchBox(dataset: Dataset, filters: Filters, signal: AbortSignal): HTMLElement[] {
  const { doubts, lookup } = dataset;
  const columns = dataset.columns.filter(
    ({ name, type }) => type === "VARCHAR" && !doubts.has(name),
  );
  if (columns.length === 0) return [];
  const box = element("input", {
    type: "search",
    className: "search",
    ariaLabel: "Search",
    placeholder: `Search ${[...columns, ...(lookup?.shown ?? [])].map(({ name }) => name).join(", ")}`,
    spellcheck: false,
    value: filters.get(OWNER)?.description ?? "",
  });
  const wordsIn = (text: string) =>
    [...text.matchAll(/"([^"]+)"?|([^\s"]+)/g)].map(([, phrase, word]) => phrase ?? word ?? "");
  const search = () => {
    const words = wordsIn(box.value);
    const filter = {
      title: "Search",
      description: box.value,
      condition: joined(
        words.map((word) => holds(word, columns, lookup)),
        " and ",
      ),
      saved: box.value,
    };
    filters.set(OWNER, words.length > 0 ? filter : null);
  };
  box.oninput = search;
  const saved = filters.takeSaved(OWNER);
  if (typeof saved === "string") {
    box.value = saved;
    search();
  }
  const emptyIfCleared = () => {
    if (!filters.get(OWNER) && wordsIn(box.value).length > 0) box.value = "";
  };
  filters.addEventListener("change", emptyIfCleared, { signal });
  return [box];
}
