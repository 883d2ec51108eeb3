import type { Result, Sluice } from "sluice";

import type { EnginePanel } from "./engine-panel.ts";
import { byId, cardHeader, element, messageOf } from "./ui/dom.ts";
import { formatMs, formatRows } from "./ui/format.ts";
import { rowsTable } from "./ui/table.ts";

const MOST_ROWS = 200;

export class SqlBox {
  readonly name = "SQL box";
  readonly #panel: EnginePanel;
  readonly #statement = byId<HTMLTextAreaElement>("statement");
  readonly #run = byId<HTMLButtonElement>("run-sql");
  readonly #stop = byId<HTMLButtonElement>("stop-sql");
  readonly #answer = byId("answer");
  #db: Sluice | null = null;
  #running: AbortController | null = null;
  #examples: string[] = [""];

  constructor(panel: EnginePanel) {
    this.#panel = panel;
    byId("sql").onsubmit = (event) => {
      event.preventDefault();
      void this.#submit();
    };
    this.#statement.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#run.click();
    };
    this.#stop.onclick = () => this.#running?.abort(new Error("Stopped."));
  }

  attach(db: Sluice, examples: Record<string, string>): void {
    this.#db = db;
    this.#showButtons();
    const isUnedited = this.#examples.includes(this.#statement.value);
    this.#examples = Object.values(examples);
    if (isUnedited) this.#statement.value = this.#examples[0] ?? "";
    const chips = Object.entries(examples).map(([name, statement]) =>
      element(
        "button",
        { className: "chip", onclick: () => (this.#statement.value = statement) },
        name,
      ),
    );
    byId("examples").replaceChildren(...chips);
  }

  detach(): void {
    this.#db = null;
    this.#stop.click();
    this.#answer.hidden = true;
    this.#showButtons();
  }

  #showButtons(): void {
    this.#run.disabled = !this.#db || this.#running !== null;
    this.#stop.disabled = !this.#running;
  }

  async #submit(): Promise<void> {
    if (!this.#db || this.#running) return;
    const statement = this.#statement.value;
    const { signal } = (this.#running = new AbortController());
    this.#showButtons();
    try {
      const start = performance.now();
      const result = await this.#db.query(statement, [], { signal });
      this.#showResult(result, performance.now() - start);
      this.#panel.showRoute(this, statement, result.route);
    } catch (error) {
      // The message points at the fault with a caret, which needs a fixed-width font.
      const message = element("pre", { className: "problem", role: "alert" }, messageOf(error));
      this.#answer.replaceChildren(message);
    }
    this.#answer.hidden = false;
    this.#running = null;
    this.#showButtons();
  }

  #showResult(result: Result, ms: number): void {
    const cut = result.numRows > MOST_ROWS ? `; the first ${MOST_ROWS} are shown` : "";
    const caption = `${formatRows(result.numRows)} in ${formatMs(ms)}${cut}`;
    const table = rowsTable(result.columns, result.toArray(MOST_ROWS));
    this.#answer.replaceChildren(
      cardHeader("Result", element("span", { className: "quiet caption" }, caption)),
      element("div", { className: "scroll", tabIndex: 0 }, table),
    );
  }
}
