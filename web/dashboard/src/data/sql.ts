import type { Scalar } from "sluice";

import type { Answer, Engine } from "./engine.ts";

/** A piece of SQL, whose values are kept apart from its text. */
export class Sql {
  readonly text: string;
  readonly parameters: readonly Scalar[];

  constructor(text: string, parameters: readonly Scalar[] = []) {
    this.text = text;
    this.parameters = parameters;
  }
}

/** In the template, a piece of SQL is spliced in and anything else becomes a parameter. */
export function sql(texts: TemplateStringsArray, ...parts: (Sql | Scalar)[]): Sql {
  const pieces = parts.map((part) => (part instanceof Sql ? part : new Sql("?", [part])));
  return new Sql(
    texts.map((text, index) => text + (pieces[index]?.text ?? "")).join(""),
    pieces.flatMap((piece) => piece.parameters),
  );
}

export function identifier(name: string): Sql {
  return new Sql(`"${name.replaceAll('"', '""')}"`);
}

export function joined(pieces: readonly Sql[], separator: string): Sql {
  return new Sql(
    pieces.map((piece) => piece.text).join(separator),
    pieces.flatMap((piece) => piece.parameters),
  );
}

export function where(conditions: readonly Sql[]): Sql {
  const enclosed = conditions.map((condition) => sql`(${condition})`);
  return conditions.length === 0 ? sql`` : sql`where ${joined(enclosed, " and ")}`;
}

export function isSame(a: Sql, b: Sql): boolean {
  return (
    a.text === b.text &&
    a.parameters.every((value, index) => value?.valueOf() === b.parameters[index]?.valueOf())
  );
}

export function run(db: Engine, query: Sql, signal?: AbortSignal): Promise<Answer> {
  return db.query(query.text, query.parameters, { signal });
}
