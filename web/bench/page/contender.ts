import type { Engine } from "../measure.ts";

/** An engine that holds the table `flights`. */
export interface Contender {
  engine: Engine;
  threads: number;
}

export async function fetchArrow(): Promise<Uint8Array> {
  return new Uint8Array(await (await fetch("/flights.arrows")).arrayBuffer());
}
