import {
  dictionary,
  int16,
  tableFromArrays,
  tableToIPC,
  timestamp,
  TimeUnit,
  utf8,
} from "@uwdata/flechette";

import { readFlights } from "../tests/support/flights.ts";

/** The peers take the flights as an Arrow stream, in the narrowest types that hold them. */
export async function flightsAsArrow(): Promise<Uint8Array> {
  const types = {
    date: timestamp(TimeUnit.MILLISECOND),
    delay: int16(),
    distance: int16(),
    origin: dictionary(utf8()),
    destination: dictionary(utf8()),
  };
  const table = tableFromArrays({ ...(await readFlights()) }, { types });
  return tableToIPC(table, { format: "stream" }) as Uint8Array;
}
