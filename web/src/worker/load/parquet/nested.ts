// Puts lists, structs and maps together from the levels of their leaves, as Arrow lays them out.
import { packBits } from "../../../columnar/bits.ts";
import type { Piece } from "../../../columnar/piece.ts";
import type { Leaf, Tree } from "./schema.ts";

/** Of some of a leaf's entries. */
export interface Levels {
  repetition: Int32Array | null;
  definition: Int32Array | null;
  count: number;
}

type LeafReader = (leaf: Leaf, levels: Levels[]) => Iterable<Piece>;

/** The pieces of one row group, with the levels of the tree's first leaf. */
export function assemble(tree: Tree, read: LeafReader): { pieces: Piece[]; levels: Levels[] } {
  if (tree.leaf) {
    const levels: Levels[] = [];
    return { pieces: [...read(tree.leaf, levels)], levels };
  }
  const children = (tree.children ?? []).map((child) => assemble(child, read));
  const levels = children[0]?.levels ?? [];
  const isValid: boolean[] = [];
  const starts: number[] = [];
  let items = 0;
  for (const page of levels) {
    for (let entry = 0; entry < page.count; entry++) {
      const definition = page.definition?.[entry] ?? 0;
      const repetition = page.repetition?.[entry] ?? 0;
      if (definition >= tree.slot && repetition <= tree.repetition) {
        isValid.push(definition >= tree.definition);
        starts.push(items);
      }
      if (definition > tree.definition && repetition <= tree.repetition + 1) items++;
    }
  }
  starts.push(items);
  const piece: Piece = {
    layout: "nested",
    length: isValid.length,
    validity: packBits(isValid.length, (row) => isValid[row] === true),
    offsets: tree.format === "+s" ? null : Int32Array.from(starts),
    children: children.map(({ pieces }) => pieces),
  };
  return { pieces: [piece], levels };
}
