export const DAY_MS = 24 * 60 * 60 * 1000;

export function formatDay(date) {
  return date.toISOString().slice(0, 10);
}

/** Noon UTC on a day written as YYYY-MM-DD, or undefined if there is no such day. */
export function parseDay(text) {
  const date = new Date(`${text}T12:00:00Z`);
  return !Number.isNaN(date.getTime()) && formatDay(date) === text ? date : undefined;
}
