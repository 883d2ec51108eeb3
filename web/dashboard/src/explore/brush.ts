import type { Span } from "../data/bins.ts";
import { element } from "../ui/dom.ts";

export interface BrushOptions {
  label: string;
  bins: number;
  onBrush(span: Span | null): void;
  onHover(bin: number | null): void;
}

/** Gives the span that a drag has reached, from its position in bins. */
type Drag = (position: number) => Span;

const GRIP_PIXELS = { mouse: 6, other: 14 };
const CLICK_PIXELS = { mouse: 3, other: 10 };

/** A selection of whole bins, made by mouse, touch or arrow keys. */
export class Brush {
  readonly element: HTMLElement;
  readonly #selection = element("div", { className: "selection", hidden: true });
  readonly #options: BrushOptions;
  #span: Span | null = null;

  constructor(options: BrushOptions) {
    this.#options = options;
    const ariaLabel = `Brush ${options.label}. Arrow keys move it, with Shift they resize it, and Escape clears it.`;
    this.element = element(
      "div",
      { className: "brush", tabIndex: 0, role: "application", ariaLabel },
      this.#selection,
    );
    this.element.onpointerdown = (event) => this.#startDrag(event);
    this.element.onpointermove = (event) => options.onHover(this.#binAt(this.#positionOf(event)));
    this.element.onpointerleave = () => options.onHover(null);
    this.element.onkeydown = (event) => this.#press(event);
  }

  show(span: Span | null): void {
    this.#span = span;
    this.#selection.hidden = !span;
    if (!span) return;
    const percent = (bins: number) => `${(100 * bins) / this.#options.bins}%`;
    this.#selection.style.left = percent(span.first);
    this.#selection.style.width = percent(span.last - span.first + 1);
  }

  #positionOf({ clientX }: PointerEvent): number {
    const { left, width } = this.element.getBoundingClientRect();
    return ((clientX - left) / width) * this.#options.bins;
  }

  #binAt(position: number): number {
    return Math.min(Math.max(Math.floor(position), 0), this.#options.bins - 1);
  }

  #moved({ first, last }: Span, bins: number): Span {
    const shift = Math.min(Math.max(bins, -first), this.#options.bins - 1 - last);
    return { first: first + shift, last: last + shift };
  }

  #stretchFrom(anchor: number): Drag {
    return (position) => {
      const bin = this.#binAt(position);
      return { first: Math.min(anchor, bin), last: Math.max(anchor, bin) };
    };
  }

  #dragFrom(event: PointerEvent): Drag {
    const start = this.#positionOf(event);
    const span = this.#span;
    if (span) {
      const pixels = event.pointerType === "mouse" ? GRIP_PIXELS.mouse : GRIP_PIXELS.other;
      const grip = (pixels / this.element.clientWidth) * this.#options.bins;
      const [toFirst, toLast] = [Math.abs(start - span.first), Math.abs(start - span.last - 1)];
      // The grips of a narrow brush lie outside it, or nothing would be left to move it by.
      const width = span.last - span.first + 1;
      const margin = width < 3 * grip ? -Math.max(grip - width, 0) / 2 : grip;
      if (start > span.first + margin && start < span.last + 1 - margin) {
        return (position) => this.#moved(span, Math.round(position - start));
      }
      if (Math.min(toFirst, toLast) < grip - Math.min(margin, 0)) {
        return this.#stretchFrom(toFirst < toLast ? span.last : span.first);
      }
    }
    return this.#stretchFrom(this.#binAt(start));
  }

  #startDrag(down: PointerEvent): void {
    if (down.button !== 0 || !down.isPrimary) return;
    const drag = this.#dragFrom(down);
    const listening = new AbortController();
    const on = (
      type: "pointermove" | "pointerup" | "pointercancel" | "lostpointercapture",
      act: (event: PointerEvent) => void,
    ) => this.element.addEventListener(type, act, { signal: listening.signal });
    const isMouse = down.pointerType === "mouse";
    const before = this.#span;
    let hasMoved = false;

    this.element.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      const [across, up] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (!hasMoved && Math.hypot(across, up) <= CLICK_PIXELS[isMouse ? "mouse" : "other"]) return;
      // A finger that sets off at a slant means to scroll.
      if (!hasMoved && !isMouse && Math.abs(across) < 2 * Math.abs(up)) return listening.abort();
      hasMoved = true;
      this.#choose(drag(this.#positionOf(event)));
    });
    on("pointercancel", () => this.#choose(before));
    // A click clears the selection, or if there is none picks one bin.
    on("pointerup", (event) => {
      if (!hasMoved) this.#choose(this.#span ? null : drag(this.#positionOf(event)));
    });
    on("lostpointercapture", () => listening.abort());
  }

  #press(event: KeyboardEvent): void {
    if (event.key === "Escape") return this.#choose(null);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const span = this.#span;
    if (!span) this.#choose({ first: 0, last: 0 });
    else if (event.shiftKey) this.#choose(this.#stretchFrom(span.first)(span.last + step));
    else this.#choose(this.#moved(span, step));
  }

  #choose(span: Span | null): void {
    if (span?.first !== this.#span?.first || span?.last !== this.#span?.last) {
      this.#options.onBrush(span);
    }
  }
}
