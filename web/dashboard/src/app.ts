import { EnginePanel } from "./engine-panel.ts";
import { explore } from "./explore/explorer.ts";
import { Filters } from "./explore/filters.ts";
import { filtersFromAddress, keepInAddress } from "./explore/saved-view.ts";
import { hasQuestions, offerOptions, type Reading } from "./reading-options.ts";
import { SqlBox } from "./sql-box.ts";
import { recall, remember } from "./ui/address.ts";
import { byId, messageOf } from "./ui/dom.ts";
import { segments } from "./ui/segments.ts";
import { showLoading, showProblem } from "./ui/status.ts";
import { Workspace, type Backend, type Choice } from "./workspace.ts";

const COPIES = { "3M": 1, "30M": 10, "90M": 30 };
const BACKENDS: Record<string, Backend> = { Auto: "auto", CPU: "cpu", WebGPU: "webgpu" };

const CHANGES_ROWS = /\b(insert|update|delete|truncate|copy|create|drop|alter)\b/i;

function showKept(table: string, copy: string): void {
  byId("kept").textContent = `You had changed “${table}”, so your version is kept as “${copy}”.`;
  byId("kept").hidden = false;
}

const hasSameColumns = ({ source: a }: Choice, { source: b }: Choice) =>
  a === b || (typeof a === "number" && typeof b === "number");

/** Follows the visitor's choice of data and back end. If one fails, it returns to the last. */
export class App {
  readonly #panel = new EnginePanel();
  readonly #workspace = new Workspace(this.#panel, showKept);
  readonly #sqlBox = new SqlBox(this.#panel, {
    before: (text) => this.#workspace.changes.noteStatement(text),
    after: (text) => CHANGES_ROWS.test(text) && this.#reopen(),
  });
  readonly #markCopies = segments(byId("sizes"), COPIES, (source) => this.choose({ source }));
  readonly #markBackend = segments(byId("backends"), BACKENDS, (backend) =>
    this.choose({ backend }),
  );
  #wanted: Choice = {
    backend: "auto",
    source: Object.values(COPIES).find((copies) => String(copies) === recall("copies")) ?? 1,
  };
  #shown: Choice | null = null;
  /** A file that did not open, but may with an option. */
  #refused: Reading | null = null;
  #filters = filtersFromAddress();
  #current = new AbortController();
  #opening = Promise.resolve();

  choose(change: Partial<Choice>): void {
    showProblem("");
    this.#refused = null;
    this.#switchTo({ ...this.#wanted, ...change });
  }

  #switchTo(choice: Choice): void {
    this.#wanted = choice;
    this.#markCopies(typeof choice.source === "number" ? choice.source : undefined);
    this.#markBackend(choice.backend);
    this.#sqlBox.detach();
    this.#reopen();
  }

  #reopen(): void {
    const choice = this.#wanted;
    this.#current.abort();
    this.#panel.clearRoutes();
    const { signal } = (this.#current = new AbortController());
    this.#opening = this.#opening
      .then(() => this.#open(choice, signal))
      .catch((error) => {
        if (!signal.aborted) this.#recover(choice, error);
      });
  }

  async #open(choice: Choice, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const [db, dataset] = await this.#workspace.open(choice, { signal, report: showLoading });
    signal.throwIfAborted();
    if (this.#shown && !hasSameColumns(this.#shown, choice)) this.#filters = new Filters();
    this.#shown = choice;
    byId("loading").hidden = true;
    const { source } = choice;
    const advice = [...dataset.doubts.values()];
    this.#offer(this.#refused ?? (typeof source === "number" ? null : { ...source, advice }));
    this.#sqlBox.attach(db, dataset.examples);
    explore(db, { dataset, filters: this.#filters, panel: this.#panel, signal });
    remember("copies", typeof source === "number" && source > 1 ? String(source) : null);
    // A link cannot bring the visitor's file along, and must not tell of it.
    if (typeof source === "number") keepInAddress(this.#filters, signal);
    else remember("view", null);
  }

  #offer(reading: Reading | null): void {
    offerOptions(reading, (file, csv) => this.choose({ source: { file, csv } }));
  }

  #recover(failed: Choice, error: unknown): void {
    const { backend, source } = this.#workspace;
    const own = typeof failed.source === "number" ? null : failed.source;
    const action =
      failed.backend === backend
        ? `open ${own?.file.name ?? "the flights"}`
        : "change the back end";
    showProblem(`Could not ${action}: ${messageOf(error)}`);
    byId("loading").hidden = true;
    const reading = own && failed.source !== source && { ...own, advice: [messageOf(error)] };
    if (reading && hasQuestions(reading)) this.#offer((this.#refused = reading));
    const isHeld = failed.source === source && failed.backend === backend;
    if (source !== undefined && !isHeld) this.#switchTo({ backend, source });
  }
}
