import { element } from "./dom.ts";
import { formatCount } from "./format.ts";

/** Steps through a result, a page of rows at a time. */
export class Pager {
  readonly element: HTMLElement;
  readonly size: number;
  /** The first row of the page, from 0. */
  offset = 0;
  readonly #label = element("span", { className: "quiet caption" });
  readonly #back = element("button", { type: "button", ariaLabel: "Previous page" }, "‹");
  readonly #on = element("button", { type: "button", ariaLabel: "Next page" }, "›");
  #subject = "";

  constructor(size: number, onTurn: () => void) {
    this.size = size;
    const turn = (rows: number) => () => {
      this.offset = Math.max(this.offset + rows, 0);
      onTurn();
    };
    this.#back.onclick = turn(-size);
    this.#on.onclick = turn(size);
    this.element = element("span", { className: "tools pager" }, this.#back, this.#label, this.#on);
  }

  /** Returns to the first page whenever this differs from the last time. */
  follow(subject: string): void {
    if (subject !== this.#subject) this.offset = 0;
    this.#subject = subject;
  }

  /** `rows` are those from the offset on, of which one more than a page is enough. */
  show(rows: number): void {
    const last = this.offset + Math.min(rows, this.size);
    this.#label.textContent =
      rows > 0 ? `${formatCount(this.offset + 1)}–${formatCount(last)}` : "none";
    this.#back.disabled = this.offset === 0;
    this.#on.disabled = rows <= this.size;
  }
}
