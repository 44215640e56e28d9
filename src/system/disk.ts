import { statfsSync } from 'node:fs';

const LEAST_FREE_BYTES = 256 * 1024;

export function isDiskFull(error: unknown): boolean {
  const { code, message } = error as NodeJS.ErrnoException;
  return (
    code === 'ENOSPC' || code === 'EDQUOT' || /ENOSPC|No space left on device|Disk quota exceeded/.test(message ?? '')
  );
}

export function assertDiskSpace(dirs: string[]): void {
  for (const dir of dirs) {
    const { bavail, bsize, blocks } = statfsSync(dir);
    // Some network file systems report no size at all.
    if (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) throw new Error(`No space left on device at ${dir}`);
  }
}
