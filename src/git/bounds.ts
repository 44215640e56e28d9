import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { UserError } from '../problem.ts';
import { gitDirOf } from '../system/git-folder.ts';

// Git looks for a repository upwards from a folder. In one that has lost its `.git`, it would act on whatever
// lies above, such as a home folder that is a repository of dotfiles.

/** The git folder of each checkout that we work in, by its top. */
const checkouts = new Map<string, string>();

export class CheckoutGone extends UserError {}

export function bindCheckout(top: string, gitDir: string): void {
  checkouts.set(top, gitDir);
}

export function isCheckoutOf(top: string, gitDir: string): boolean {
  const found = gitDirOf(top);
  return existsSync(found) && existsSync(gitDir) && realpathSync.native(found) === realpathSync.native(gitDir);
}

/** The git folder of the checkout that holds this folder, if it is one that we work in. */
export function gitDirAround(dir: string): string | undefined {
  return checkoutAround(dir)?.gitDir;
}

/** The variables that keep a call of git inside its checkout. Throws if that is no longer the one that was bound. */
export function boundsOf(dir: string): Record<string, string> {
  const checkout = checkoutAround(dir);
  if (!checkout) return {};
  if (isCheckoutOf(checkout.top, checkout.gitDir)) return { GIT_CEILING_DIRECTORIES: dirname(checkout.top) };
  throw new CheckoutGone({
    message: `The checkout ${checkout.top} has been moved or deleted.`,
    fix: "In the project's folder, wherever that is now: storyloop resume",
  });
}

function checkoutAround(dir: string): { top: string; gitDir: string } | undefined {
  const gitDir = checkouts.get(dir);
  if (gitDir !== undefined) return { top: dir, gitDir };
  return dir === dirname(dir) ? undefined : checkoutAround(dirname(dir));
}
