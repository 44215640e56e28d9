import { closeSync, existsSync, openSync } from 'node:fs';
import { tryLock, waitForLockSync } from 'fs-native-extensions';

// These are the kernel's locks: they end with the process, even on kill -9, and a reused pid cannot fool them.

/** Takes the lock and returns what frees it, or undefined if another holds it. */
export function takeLock(file: string): (() => void) | undefined {
  const fd = openSync(file, 'a+', 0o600);
  if (tryLock(fd)) return () => closeSync(fd);
  closeSync(fd);
  return undefined;
}

/** Blocks until the lock is ours, and holds it until the process ends. */
export function holdLock(file: string): void {
  waitForLockSync(openSync(file, 'a+', 0o600));
}

export function isLocked(file: string): boolean {
  if (!existsSync(file)) return false;
  const fd = openSync(file, 'r');
  try {
    return !tryLock(fd, { shared: true });
  } finally {
    closeSync(fd);
  }
}
