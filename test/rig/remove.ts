import { rmSync } from 'node:fs';
import { vi } from 'vitest';

/**
 * Removes a folder in which processes that were told to end may still be writing. `maxRetries` would not do:
 * Node lists a folder once, and then only repeats the `rmdir`, so a file that comes after the listing fails every try.
 */
export const removeFolder = (dir) => vi.waitFor(() => rmSync(dir, { recursive: true, force: true }), 60_000);
