import type { UntrustedComment } from '../forge.ts';
import { unlessRefused } from '../result.ts';
import type { Client } from './client.ts';
import type { Posted } from './comments.ts';
import { listOfPull } from './graphql-list.ts';
import type { Api } from './repositories.ts';

export type Trust = 'trusted' | UntrustedComment['reason'];

export interface Authors {
  /** The login under which our own comments appear. */
  self: string;
  trustOf(comment: Posted): Promise<Trust>;
}

type Reviewer = { author: { login: string } | null; authorCanPushToRepository: boolean };

/** Asks once about each author. It is made anew for each reading, since a permission can be taken away. */
export async function openAuthors(api: Api, number: number): Promise<Authors> {
  const self = await readLogin(api.client);
  const known = new Map<string, Trust>();
  let reviewers: Reviewer[] | undefined;

  const ask = async ({ author, association }: Posted): Promise<Trust> => {
    const permission = await unlessRefused(readPermission(api, author), 'forbidden');
    if (permission) return permission === 'write' || permission === 'admin' ? 'trusted' : 'no-write-permission';
    // Only those who may push can look up a permission, so from a fork we go by what is public.
    // No other association proves a permission.
    if (author === self || association === 'OWNER') return 'trusted';
    reviewers ??= await listOfPull<Reviewer>(api, number, 'reviews', 'author { login } authorCanPushToRepository');
    const reviewer = reviewers.find((each) => each.author?.login === author);
    if (!reviewer) return 'unconfirmed';
    return reviewer.authorCanPushToRepository ? 'trusted' : 'no-write-permission';
  };

  return {
    self,
    async trustOf(comment: Posted): Promise<Trust> {
      // A bot may have write permission and yet repeat what any stranger told it.
      if (comment.isBot) return 'bot';
      const trust = known.get(comment.author) ?? (await ask(comment));
      known.set(comment.author, trust);
      return trust;
    },
  };
}

async function readPermission({ client, repo }: Api, username: string): Promise<string> {
  const asked = client.request('GET /repos/{owner}/{repo}/collaborators/{username}/permission', { ...repo, username });
  return (await unlessRefused(asked, 'not-found'))?.data.permission ?? 'none';
}

/** The token of an app, such as that of GitHub Actions, is refused at `/user`. */
async function readLogin(client: Client): Promise<string> {
  const user = await unlessRefused(client.request('GET /user'), 'forbidden');
  if (user) return user.data.login;
  const { viewer } = await client.graphql<{ viewer: { login: string } }>('query { viewer { login } }');
  return `${viewer.login.replace(/\[bot\]$/, '')}[bot]`;
}
