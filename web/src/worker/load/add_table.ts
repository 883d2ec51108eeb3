// Feeds pieces to the core a round at a time, so that only one round is ever decoded.
import { concatenate, isIndexed } from "../../columnar/concatenate.ts";
import { within } from "../../columnar/faults.ts";
import {
  countRows,
  type Piece,
  PIECE_ROWS,
  type PiecedTable,
  regroup,
} from "../../columnar/piece.ts";
import { SluiceError } from "../../error.ts";
import type { LoadContext } from "../sink.ts";
import { CDataWriter } from "./c_data.ts";

const MOST_BATCHES_PER_ROUND = 4;
const COLUMN_BATCHES_PER_ROUND = 64;

type Runs = Generator<Piece[], undefined>;

export async function addTable(table: PiecedTable, context: LoadContext): Promise<void> {
  const { rows } = table;
  if (table.columns.length === 0) throw new SluiceError("file", "it has no columns");
  const columns = table.columns.map(({ pieces, ...field }) => ({
    ...field,
    runs: pieces && regroup(pieces),
  }));
  const batches = Math.ceil(COLUMN_BATCHES_PER_ROUND / columns.length);
  const roundRows = PIECE_ROWS * Math.min(batches, MOST_BATCHES_PER_ROUND);
  let done = 0;
  do {
    context.report({ phase: "decode", done, total: rows });
    await context.pause();
    const lengths = batchLengths(Math.min(roundRows, rows - done));
    const writer = new CDataWriter(context.sink.heap);
    try {
      const written = columns.map(({ runs, ...field }) => {
        const pieces = runs && within(`column "${field.name}"`, "file", () => take(runs, lengths));
        const indexed = pieces?.some(isIndexed) ?? false;
        const arrays = lengths.map((length, batch) => writer.array(length, pieces?.[batch]));
        return { field: writer.field(field, indexed), arrays };
      });
      const batchAt = (length: number, batch: number) =>
        writer.batch(
          length,
          written.flatMap(({ arrays }) => arrays[batch] ?? []),
        );
      context.sink.addArrow(writer.schema(written.map(({ field }) => field)), lengths.map(batchAt));
    } finally {
      writer.free();
    }
    done += roundRows;
  } while (done < rows);
  for (const { name, runs } of columns) {
    if (runs) within(`column "${name}"`, "file", () => take(runs, [0]));
  }
  context.report({ phase: "decode", done: rows, total: rows });
}

function batchLengths(rows: number): number[] {
  return Array.from({ length: Math.ceil(rows / PIECE_ROWS) }, (_, batch) =>
    Math.min(PIECE_ROWS, rows - batch * PIECE_ROWS),
  );
}

/** The batches of a round share a schema, so either all have a dictionary or none has. */
function take(runs: Runs, lengths: readonly number[]): Piece[] {
  const taken = lengths.map((length) => {
    const run = runs.next().value ?? [];
    if (countRows(run) !== length) throw new Error("it has the wrong number of rows");
    return run;
  });
  const indexed = taken.some((run) => run.some(isIndexed));
  return taken.map((run) => concatenate(run, indexed));
}
