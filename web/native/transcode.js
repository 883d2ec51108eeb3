// An Emscripten library for `transcode.cpp`. It returns a `Transcoding`.
/* global addToLibrary, decodersOf, UTF8ToString, wasmMemory */
addToLibrary({
  // Two that decode a piece at a time: one throws at invalid text, and one puts U+FFFD there.
  $decodersOf: (name) =>
    [true, false].map((fatal) => {
      const [, order] = /^utf-?32([lb])e$/.exec(name) ?? [];
      if (!order && name !== "iso-8859-1") {
        const decoder = new TextDecoder(name, { fatal, ignoreBOM: true });
        return (piece, stream) => decoder.decode(piece, { stream });
      }
      // TextDecoder lacks UTF-32, and takes ISO 8859-1 for Windows-1252.
      return (piece) => {
        const view = new DataView(piece.buffer);
        const width = order ? 4 : 1;
        let text = "";
        for (let at = 0; at < piece.length; at += width) {
          let point = -1;
          if (at + width <= piece.length)
            point = order ? view.getUint32(at, order === "l") : piece[at];
          const isValid = point >= 0 && point <= 0x10ffff && point >> 11 !== 0x1b;
          if (fatal && !isValid) throw new TypeError("invalid text");
          text += String.fromCodePoint(isValid ? point : 0xfffd);
        }
        return text;
      };
    }),

  text_transcode__deps: ["$decodersOf", "$UTF8ToString"],
  text_transcode: (...words) => {
    const [encoding, from, bytes, to, length] = words.map((word) => word >>> 0);
    const memory = new Uint8Array(wasmMemory.buffer);
    let strict, lenient;
    try {
      [strict, lenient] = decodersOf(UTF8ToString(encoding));
    } catch {
      return 2;
    }
    const step = 1 << 20;
    let [outcome, written] = [0, 0];
    for (let at = 0; at < bytes && outcome === 0; at += step) {
      const piece = memory.slice(from + at, from + Math.min(at + step, bytes));
      let text = lenient(piece, at + step < bytes);
      try {
        strict(piece, at + step < bytes);
      } catch {
        [text] = text.split("\ufffd", 1);
        outcome = 1;
      }
      const utf8 = new TextEncoder().encode(text);
      if (to) memory.set(utf8, to + written);
      written += utf8.length;
    }
    new DataView(memory.buffer).setUint32(length, Math.min(written, 2 ** 32 - 1), true);
    return outcome;
  },
});
