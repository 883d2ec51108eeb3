import type { Column, Value } from "sluice";

import { isNumeric } from "../data/column-types.ts";
import type { Answer } from "../data/engine.ts";
import { element } from "./dom.ts";
import { formatValue } from "./format.ts";

export interface Sheet {
  columns: readonly Column[];
  rows: Value[][];
}

export function sheetOf(answer: Answer): Sheet {
  const { columns, keys } = answer;
  return { columns, rows: answer.toArray().map((row) => keys.map((key) => row[key] ?? null)) };
}

// A spreadsheet would open these as a formula, a number, a date or a truth value.
const NOT_PLAIN = /^\s*[=+\-@]|^[\t\r']|^[\s($€£.]*\d[\d\s.,:/%)eE+-]*$|^(true|false)$/i;

function asText(text: string): string {
  return `"${NOT_PLAIN.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function cellOf(value: Value, type: string): string {
  if (value === null) return "";
  const text = formatValue(value, type);
  return isNumeric(type) || typeof value === "boolean" || value instanceof Date
    ? text
    : asText(text);
}

function delimited({ columns, rows }: Sheet, delimiter: string): string {
  const lines = [
    columns.map(({ name }) => asText(name)),
    ...rows.map((row) => columns.map(({ type }, at) => cellOf(row[at] ?? null, type))),
  ];
  return lines.map((cells) => `${cells.join(delimiter)}\r\n`).join("");
}

function download(name: string, sheet: Sheet): void {
  // Without the mark, Excel does not take it for UTF-8.
  const href = URL.createObjectURL(
    new Blob(["\uFEFF", delimited(sheet, ",")], { type: "text/csv" }),
  );
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `sheet` gives what is shown now, if anything is. */
export function exportButtons(name: string, sheet: () => Sheet | null): HTMLElement {
  const button = (label: string, title: string, act: (shown: Sheet) => unknown) => {
    const own = element("button", { type: "button", title }, label);
    own.onclick = async () => {
      const shown = sheet();
      try {
        if (shown) await act(shown);
        own.textContent = shown ? "Done" : "No rows";
      } catch {
        own.textContent = "Refused";
      }
      setTimeout(() => (own.textContent = label), 1000);
    };
    return own;
  };
  return element(
    "span",
    { className: "tools" },
    button("Copy", `Copy ${name} for a spreadsheet`, (shown) =>
      navigator.clipboard.writeText(delimited(shown, "\t")),
    ),
    button("CSV", `Download ${name}`, (shown) => download(name, shown)),
  );
}
