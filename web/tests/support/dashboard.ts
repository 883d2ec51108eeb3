import { expect, type Locator, type Page } from "@playwright/test";

/** Drives the dashboard as a visitor would, and reads what it shows. */
export class Dashboard {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  card(name: string): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  async settle(): Promise<void> {
    await expect(this.page.locator("#explore")).toHaveAttribute("aria-busy", "false");
  }

  async matches(): Promise<number> {
    await this.settle();
    return Number((await this.page.locator("#matches").innerText()).replaceAll(",", ""));
  }

  /** A chart's counts, by the label of each bar that has rows. */
  async bars(chart: string): Promise<Record<string, number>> {
    await this.settle();
    const labels = await this.card(chart)
      .locator("rect[aria-label]")
      .evaluateAll((bars) => bars.map((bar) => bar.ariaLabel ?? ""));
    return Object.fromEntries(
      labels.map((label) => {
        const [bin, rows = ""] = label.split(": ");
        return [bin, parseInt(rows.replaceAll(",", ""))];
      }),
    );
  }

  async cells(card: string): Promise<string[][]> {
    await this.settle();
    return this.card(card)
      .locator("tbody tr")
      .evaluateAll((lines) => lines.map((line) => [...line.children].map((c) => c.textContent)));
  }

  /** The middle of the bar with this label. */
  async pointAt(chart: string, bin: string): Promise<{ x: number; y: number }> {
    await this.settle();
    await this.card(chart).scrollIntoViewIfNeeded();
    const bar = await this.card(chart).locator(`rect[aria-label^="${bin}: "]`).boundingBox();
    const brush = await this.card(chart).locator(".brush").boundingBox();
    if (!bar || !brush) throw new Error(`${chart} shows no bar for ${bin}`);
    return { x: bar.x + bar.width / 2, y: brush.y + brush.height / 2 };
  }

  async drag(chart: string, fromBin: string, toBin: string): Promise<void> {
    const [from, to] = [await this.pointAt(chart, fromBin), await this.pointAt(chart, toBin)];
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 8 });
    await this.page.mouse.up();
  }

  async swipe(chart: string, fromBin: string, toBin: string, down = 0): Promise<void> {
    const [from, to] = [await this.pointAt(chart, fromBin), await this.pointAt(chart, toBin)];
    const session = await this.page.context().newCDPSession(this.page);
    const touch = (type: "touchStart" | "touchMove" | "touchEnd", ...touchPoints: (typeof to)[]) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", from);
    await touch("touchMove", { x: (from.x + to.x) / 2, y: to.y + down / 2 });
    await touch("touchMove", { x: to.x, y: to.y + down });
    await touch("touchEnd");
  }

  async drop(name: string, text: string): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text },
    );
    await this.page.dispatchEvent("body", "dragover", { dataTransfer });
    await this.page.dispatchEvent("body", "drop", { dataTransfer });
  }

  async runSql(statement: string): Promise<void> {
    await this.page.getByRole("link", { name: "SQL" }).click();
    await this.page.getByRole("textbox", { name: "SQL" }).fill(statement);
    await this.page.getByRole("button", { name: "Run", exact: true }).click();
    await expect(this.page.getByRole("button", { name: "Stop" })).toBeDisabled();
  }
}
