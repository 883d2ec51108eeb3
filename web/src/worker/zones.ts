// The browser's time zone database, for the core.
import type { Imports } from "./core.ts";

const SECONDS_PER_DAY = 86_400;

export function zoneImports(readText: (pointer: number, length: number) => string): Imports {
  let format: Intl.DateTimeFormat | undefined;
  return {
    zone_choose: (name, length) => {
      try {
        const timeZone = readText(name, length);
        format = new Intl.DateTimeFormat("en", {
          timeZone,
          timeZoneName: "longOffset",
          year: "numeric",
        });
        return true;
      } catch {
        return false;
      }
    },
    zone_offset: (day, second) => {
      const text = format?.format(1000 * ((day | 0) * SECONDS_PER_DAY + second)) ?? "";
      const [, sign, hours = 0, minutes = 0, seconds = 0] =
        /GMT(\D)(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
      const size = 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
      return sign === "+" ? size : -size;
    },
  };
}
