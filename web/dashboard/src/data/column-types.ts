export const isInteger = (type: string) =>
  /^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$/.test(type);
export const isNumeric = (type: string) =>
  isInteger(type) || /^(FLOAT|DOUBLE|DECIMAL\(\d+,\d+\))$/.test(type);
export const isTemporal = (type: string) => /^(DATE|TIMESTAMP[\w ]*)$/.test(type);
export const isCategory = (type: string) => type === "VARCHAR" || type === "BOOLEAN";

/** A clicked group's key goes back as a parameter, so JavaScript must hold it exactly. */
export const isGroupable = (type: string) => isCategory(type) || isInteger(type) || type === "DATE";
