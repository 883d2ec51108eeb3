import { asyncBufferFromFile, parquetRead } from "hyparquet";
import { compressors } from "hyparquet-compressors";

import { FLIGHTS } from "./server.ts";

/** The flights as hyparquet reads them, with no part played by Sluice. */
export interface Flights {
  /** In milliseconds since 1970. */
  date: number[];
  delay: number[];
  distance: number[];
  origin: string[];
  destination: string[];
}

export async function readFlights(): Promise<Flights> {
  const file = await asyncBufferFromFile(FLIGHTS);
  async function read<Cell>(name: string, convert: (cell: unknown) => Cell): Promise<Cell[]> {
    const chunks: { start: number; cells: Cell[] }[] = [];
    await parquetRead({
      file,
      compressors,
      columns: [name],
      onChunk({ rowStart, columnData }) {
        chunks.push({
          start: rowStart,
          cells: Array.from(columnData as ArrayLike<unknown>, convert),
        });
      },
    });
    return ([] as Cell[]).concat(...chunks.sort((a, b) => a.start - b.start).map((c) => c.cells));
  }
  return {
    date: await read("date", Number),
    delay: await read("delay", Number),
    distance: await read("distance", Number),
    origin: await read("origin", String),
    destination: await read("destination", String),
  };
}
