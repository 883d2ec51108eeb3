import type { CsvOptions } from "sluice";

import { byId, element } from "./ui/dom.ts";

/** A text file, the options it was read with, and what the engine said against that reading. */
export interface Reading {
  file: File;
  csv: CsvOptions;
  advice: string[];
}

const QUESTIONS = [
  {
    option: "encoding",
    title: "Encoding",
    isRaisedBy: /\bencoding\b/,
    answers: {
      "windows-1252": "Windows-1252",
      "iso-8859-1": "Latin-1",
      "utf-16": "UTF-16",
      "utf-16be": "UTF-16, big-endian",
    },
  },
  {
    option: "date_order",
    title: "Date order",
    isRaisedBy: /\bdate_order\b/,
    answers: { dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" },
  },
  {
    option: "decimal_separator",
    title: "Decimal mark",
    isRaisedBy: /\b(decimal_separator|thousands)\b/,
    answers: { ".": "Point: 1,234.5", ",": "Comma: 1.234,5" },
  },
] as const;

/** Those that are open, and those whose answer the visitor may want to change. */
const questionsOf = ({ csv, advice }: Reading) =>
  QUESTIONS.filter(
    ({ option, isRaisedBy }) => csv[option] || advice.some((text) => isRaisedBy.test(text)),
  );

export const hasQuestions = (reading: Reading) => questionsOf(reading).length > 0;

/** Offers the choices that the file's own text does not settle. Null hides them. */
export function offerOptions(
  reading: Reading | null,
  onChoose: (file: File, csv: CsvOptions) => void,
): void {
  const card = byId("reading");
  card.hidden = !reading || !hasQuestions(reading);
  if (!reading) return;
  const { file, csv } = reading;
  const questions = questionsOf(reading);
  const menus = questions.map(({ option, title, answers }) => {
    const choices = Object.entries({ "": "Not chosen", ...answers }).map(([value, label]) =>
      element("option", { value, selected: value === (csv[option] ?? "") }, label),
    );
    const menu = element("select", { ariaLabel: title }, ...choices);
    menu.onchange = () => onChoose(file, { ...csv, [option]: menu.value || undefined });
    return element("label", {}, title, menu);
  });
  const sentence = questions.every(({ option }) => csv[option])
    ? `How to read ${file.name}:`
    : `${file.name} can be read in more than one way. Choose how it was written:`;
  card.replaceChildren(
    element("p", {}, sentence),
    element("div", { className: "controls" }, ...menus),
  );
}
