import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** The first agents get the processor first. */
const COLLECT_AFTER_MS = 500;

/** A run lasts all night, and left to itself V8 grows the heap to several times what is in use. */
export function keepHeapSmall(): void {
  setFlagsFromString('--optimize-for-size');
  // The limit that V8 began with is generous, and stands until its first full collection.
  setFlagsFromString('--expose-gc');
  setTimeout(() => runInNewContext('gc')(), COLLECT_AFTER_MS).unref();
}
