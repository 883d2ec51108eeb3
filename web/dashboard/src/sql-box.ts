import type { Answer, Engine } from "./data/engine.ts";
import type { EnginePanel } from "./engine-panel.ts";
import { byId, cardHeader, element, messageOf } from "./ui/dom.ts";
import { exportButtons, sheetOf } from "./ui/export.ts";
import { formatMs, formatRows } from "./ui/format.ts";
import { Pager } from "./ui/pager.ts";
import { rowsTable } from "./ui/table.ts";

const PAGE_ROWS = 200;

export interface Listener {
  before(statement: string): void;
  after(statement: string): void;
}

export class SqlBox {
  readonly name = "SQL box";
  readonly #panel: EnginePanel;
  readonly #listener: Listener | undefined;
  readonly #statement = byId<HTMLTextAreaElement>("statement");
  readonly #run = byId<HTMLButtonElement>("run-sql");
  readonly #stop = byId<HTMLButtonElement>("stop-sql");
  readonly #answer = byId("answer");
  #db: Engine | null = null;
  #running: AbortController | null = null;
  #examples: Record<string, string> = {};
  /** What the visitor had typed when a chip replaced it. */
  readonly #drafts: string[] = [];

  constructor(panel: EnginePanel, listener?: Listener) {
    this.#panel = panel;
    this.#listener = listener;
    byId("sql").onsubmit = (event) => {
      event.preventDefault();
      void this.#submit();
    };
    this.#statement.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#run.click();
    };
    this.#stop.onclick = () => this.#running?.abort(new Error("Stopped."));
    this.#showButtons();
  }

  attach(db: Engine, examples: Record<string, string>): void {
    this.#db = db;
    this.#showButtons();
    if (!this.#isTyped()) this.#statement.value = Object.values(examples)[0] ?? "";
    this.#examples = examples;
    this.#showChips();
  }

  detach(): void {
    this.#db = null;
    this.#stop.click();
    this.#answer.hidden = true;
    this.#showButtons();
  }

  #isTyped(): boolean {
    const text = this.#statement.value;
    return text.trim() !== "" && !Object.values(this.#examples).includes(text);
  }

  #replaceWith(statement: string): void {
    const typed = this.#statement.value;
    if (this.#isTyped() && !this.#drafts.includes(typed)) {
      this.#drafts.push(typed);
      this.#showChips();
    }
    this.#statement.value = statement;
  }

  #showChips(): void {
    const chip = (name: string, statement: string, runs: boolean) => {
      const onclick = () => {
        this.#replaceWith(statement);
        if (runs) this.#run.click();
      };
      return element(
        "button",
        { type: "button", className: "chip", title: statement, onclick },
        name,
      );
    };
    byId("examples").replaceChildren(
      // A draft may be an INSERT, so it only comes back.
      ...this.#drafts.map((draft, at) => chip(`Your query${at ? ` ${at + 1}` : ""}`, draft, false)),
      ...Object.entries(this.#examples).map(([name, statement]) => chip(name, statement, true)),
    );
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
      this.#listener?.before(statement);
      const start = performance.now();
      const result = await this.#db.query(statement, [], { signal });
      this.#showResult(result, performance.now() - start);
      this.#panel.showRoute(this, statement, result.route);
    } catch (error) {
      // The message points at the fault with a caret, which needs a fixed-width font.
      const message = element("pre", { className: "problem", role: "alert" }, messageOf(error));
      this.#answer.replaceChildren(message);
    }
    this.#listener?.after(statement);
    this.#answer.hidden = false;
    this.#running = null;
    this.#showButtons();
  }

  #showResult(result: Answer, ms: number): void {
    const body = element("div", { className: "scroll", tabIndex: 0 });
    const showPage = () => {
      const { columns, keys } = result;
      const rows = result.toArray(pager.offset + PAGE_ROWS).slice(pager.offset);
      body.replaceChildren(
        rowsTable({ columns, rows: rows.map((row) => keys.map((key) => row[key] ?? null)) }),
      );
      pager.show(result.numRows - pager.offset);
    };
    const pager = new Pager(PAGE_ROWS, showPage);
    pager.element.hidden = result.numRows <= PAGE_ROWS;
    showPage();
    const caption = element(
      "span",
      { className: "quiet caption" },
      `${formatRows(result.numRows)} in ${formatMs(ms)}`,
    );
    this.#answer.replaceChildren(
      cardHeader(
        "Result",
        caption,
        pager.element,
        exportButtons("Result", () => sheetOf(result)),
      ),
      body,
    );
  }
}
