/** A run's refs lie outside `refs/heads`, where a rebase could move them and `push --all` would publish them. */
export function runRefs(run: string): { all: string; landed: string; delivered: string } {
  const all = `refs/storyloop/${run}/`;
  return { all, landed: `${all}landed`, delivered: `${all}delivered` };
}
