// Not crypto.randomUUID, which a page served over plain HTTP lacks.
export const newId = (): string => crypto.getRandomValues(new BigUint64Array(2)).join("-");
