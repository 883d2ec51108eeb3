// Flechette believes the lengths in a file: a damaged one can make it loop or fill the memory, and
// a cut one can lose rows unnoticed. So the messages are walked first, with bounds.
import { EXTENSION_KEY } from "../../../columnar/arrow_type.ts";
import { FlatTable } from "./flatbuffer.ts";

// Field numbers, from Arrow's Message.fbs, Schema.fbs and File.fbs.
const MESSAGE = { kind: 1, header: 2, bodyLength: 3, metadata: 4 };
const KIND = { schema: 1, dictionary: 2, batch: 3 };
const BATCH = { length: 0, nodes: 1, buffers: 2, compression: 3, variadicCounts: 4 };
const SCHEMA = { fields: 1, metadata: 2 };
const FIELD = { typeId: 2, type: 3, dictionary: 4, children: 5, metadata: 6 };
const FOOTER = { schema: 1, dictionaries: 2, batches: 3, metadata: 4 };
const DICTIONARY_DATA = 1;
const DURATION = { typeId: 18, unit: 0, defaultUnit: 1, units: 4 };
const PAIR = { key: 0, value: 1 };
const UNION = { typeId: 14, memberIds: 1 };

const FILE_MARK = "ARROW1";
const CONTINUATION = -1;

interface Message {
  kind: number;
  end: number;
  compressed: boolean;
}

export function checkIpc(bytes: Uint8Array): { compressed: boolean } {
  const messages = hasMark(bytes, 0) ? walkFile(bytes) : walkStream(bytes);
  return { compressed: messages.some((message) => message.compressed) };
}

/** What Arrow's schema says of a field, and Parquet's cannot. */
export interface WrittenField {
  /** Only of a plain duration. */
  unit: number | undefined;
  extension: string | undefined;
}

/** Of the schema that a stream starts with. */
export function writtenFields(bytes: Uint8Array): WrittenField[] {
  const fields = envelopeAt(bytes, 0)?.message.table(MESSAGE.header)?.tables(SCHEMA.fields) ?? [];
  return fields.map((field) => ({
    unit: durationUnit(field),
    extension: field
      .tables(FIELD.metadata)
      .find((pair) => pair.text(PAIR.key) === EXTENSION_KEY)
      ?.text(PAIR.value),
  }));
}

function durationUnit(field: FlatTable): number | undefined {
  if (field.byte(FIELD.typeId) !== DURATION.typeId || field.table(FIELD.dictionary)) return;
  const { unit, defaultUnit, units } = DURATION;
  const found = field.table(FIELD.type)?.byte(unit, defaultUnit) ?? defaultUnit;
  if (found >= units) throw new Error("a duration has an unknown unit");
  return found;
}

function hasMark(bytes: Uint8Array, at: number): boolean {
  return String.fromCharCode(...bytes.subarray(at, at + FILE_MARK.length)) === FILE_MARK;
}

function viewOf(bytes: Uint8Array, start: number, length: number): DataView {
  if (start < 0 || length < 0 || start + length > bytes.length) {
    throw new Error(`the part at byte ${start} runs past the end`);
  }
  return new DataView(bytes.buffer, bytes.byteOffset + start, length);
}

function walkStream(bytes: Uint8Array): Message[] {
  const messages: Message[] = [];
  for (let at = 0; at < bytes.length;) {
    const message = checkMessage(bytes, at);
    if (!message) {
      if (at + 8 < bytes.length) throw new Error(`more follows the stream's end at byte ${at}`);
      break;
    }
    if ((message.kind === KIND.schema) !== (at === 0)) throw new Error("a schema is out of place");
    messages.push(message);
    at = message.end;
  }
  return messages;
}

function walkFile(bytes: Uint8Array): Message[] {
  if (!hasMark(bytes, bytes.length - FILE_MARK.length)) throw new Error("the footer is missing");
  const end = bytes.length - FILE_MARK.length - 4;
  const length = viewOf(bytes, end, 4).getInt32(0, true);
  const footer = new FlatTable(viewOf(bytes, end - length, length));
  checkSchema(footer.table(FOOTER.schema));
  footer.tables(FOOTER.metadata);
  const blocks = (field: number, kind: number) =>
    footer.structures(field, 3).map(([at = 0]) => {
      const message = checkMessage(bytes, at);
      if (message?.kind !== kind) throw new Error(`there is no batch at byte ${at}`);
      return message;
    });
  return [...blocks(FOOTER.dictionaries, KIND.dictionary), ...blocks(FOOTER.batches, KIND.batch)];
}

/** Nothing at the mark that ends a stream. */
function envelopeAt(bytes: Uint8Array, at: number) {
  const word = () => viewOf(bytes, (at += 4) - 4, 4).getInt32(0, true);
  let length = word();
  if (length === CONTINUATION) length = word();
  if (length === 0) return undefined;
  return { message: new FlatTable(viewOf(bytes, at, length)), bodyStart: at + length };
}

function checkMessage(bytes: Uint8Array, at: number): Message | undefined {
  const envelope = envelopeAt(bytes, at);
  if (!envelope) return undefined;
  const { message, bodyStart } = envelope;
  const body = viewOf(bytes, bodyStart, message.long(MESSAGE.bodyLength));
  const kind = message.byte(MESSAGE.kind);
  const header = message.table(MESSAGE.header);
  const end = bodyStart + body.byteLength;
  message.tables(MESSAGE.metadata);
  if (kind === KIND.schema) {
    checkSchema(header);
    return { kind, end, compressed: false };
  }
  const batch = kind === KIND.dictionary ? header?.table(DICTIONARY_DATA) : header;
  if (!batch || !fits(batch, body.byteLength))
    throw new Error(`the batch at byte ${at} is malformed`);
  return { kind, end, compressed: batch.table(BATCH.compression) !== undefined };
}

function fits(batch: FlatTable, bodyBytes: number): boolean {
  const rows = batch.long(BATCH.length);
  const buffers = batch.structures(BATCH.buffers, 2);
  const within = (value: number, most: number) => value >= 0 && value <= most;
  return (
    within(rows, 2 ** 31 - 1) &&
    (batch.structures(BATCH.nodes, 2)[0]?.[0] ?? rows) === rows &&
    buffers.every(([start = 0, length = 0]) => start >= 0 && within(length, bodyBytes - start)) &&
    batch.structures(BATCH.variadicCounts, 1).every(([count = 0]) => within(count, buffers.length))
  );
}

function checkSchema(schema: FlatTable | undefined): void {
  if (!schema) throw new Error("the schema is missing");
  schema.tables(SCHEMA.metadata);
  schema.tables(SCHEMA.fields).forEach(checkField);
}

function checkField(field: FlatTable): void {
  field.tables(FIELD.metadata);
  if (field.byte(FIELD.typeId) === UNION.typeId)
    field.table(FIELD.type)?.vector(UNION.memberIds, 4);
  field.tables(FIELD.children).forEach(checkField);
}
