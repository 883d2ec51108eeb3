import type { Result, Scalar } from "sluice";

export type Answer = Pick<Result, "columns" | "numRows" | "route" | "keys" | "toArray">;

/** Whatever answers the page's queries: an engine in this tab, a server or a notebook's kernel. */
export interface Engine {
  query(
    text: string,
    parameters?: readonly Scalar[],
    options?: { signal?: AbortSignal },
  ): Promise<Answer>;
}
