/** The number that a run's id starts with. People name a run by it. */
export function runNumber(id: string): number {
  return Number.parseInt(id, 10);
}
