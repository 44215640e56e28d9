import * as z from 'zod';
import { AGENT_KINDS } from '../agents/adapters.ts';
import type { Route } from '../core/terms.ts';
import { readDollars, readPercent, readTokens } from '../text/amounts.ts';
import { duration, fields, listOf, names, spelled, text } from '../text/fields.ts';
import { splitAtCommas } from '../text/lists.ts';
import type { Notifier } from './config.ts';
import { MOST_JOBS } from './defaults.ts';

const count = z.int().min(1).max(MOST_JOBS);
const dollarsPerMillion = z.number().min(0);

const caps = {
  usd: spelled(readDollars, 'an amount of dollars above zero, such as 50').optional(),
  tokens: spelled(readTokens, 'a number of tokens above zero, such as 500k or 20M').optional(),
  time: duration.optional(),
};

const weekly = spelled(readPercent, 'a share up to 100%, such as 80%')
  .optional()
  .describe('No new story starts on an agent that has used this share of its weekly allowance');

/** Numbers are allowed for the sake of an editor's schema. The YAML reader keeps them as text, so 2.10 stays 2.10. */
const ids = listOf(z.union([text, z.number()])).transform((items) => splitAtCommas(items.map(String)));

const route = fields({
  step: names.optional().describe('Step ids, such as review'),
  story: ids.optional().describe('Story numbers, such as 2.3, or full keys'),
  epic: ids.optional().describe('Epics, as 2 or epic-2'),
  complexity: listOf(z.enum(['low', 'medium', 'high'])).optional(),
  attempt: spelled(readAttempt, 'an attempt such as 2, or 2+ for that and all later ones, or 2-3').optional(),
  use: names
    .refine((list) => list.length > 0, 'at least one agent')
    .describe('Agents as name or name:model; those after the first are fallbacks'),
  model: text.optional().describe('The model of the first agent in use'),
  effort: text.optional().describe('Reasoning effort, passed to the CLI'),
});

const agent = fields({
  // Editors see plain text here, so that a new adapter leaves their schema as it is.
  kind: z
    .string()
    .pipe(z.enum(AGENT_KINDS))
    .optional()
    .describe('The adapter, for an agent that runs claude or codex under another name'),
  command: z
    .union([z.array(z.string()).min(1), text])
    .optional()
    .describe('The program and its first arguments'),
  sandbox: z.boolean().optional().describe("Run inside the CLI's own sandbox"),
  mcp: z.boolean().optional().describe('Load your MCP servers'),
  mode: z.enum(['headless', 'interactive']).optional(),
  writable: listOf(text).optional().describe('More folders that the sandbox may write'),
  price: fields({ input: dollarsPerMillion, cached: dollarsPerMillion.optional(), output: dollarsPerMillion })
    .optional()
    .describe('Dollars per million tokens, where Claude or Codex gives tokens but no dollars'),
});

const notifier = z.union([
  text.refine((word) => word === 'desktop' || isWebUrl(word), 'desktop, a URL, {command: …} or {webhook: …}'),
  fields({ command: text.optional(), webhook: text.refine(isWebUrl, 'an http or https URL').optional() }).refine(
    (entry) => Object.keys(entry).length === 1,
    'either command or webhook',
  ),
]);

/** The keys of `.storyloop/config.yaml`. */
export const CONFIG_FIELDS = {
  jobs: count.describe('Attempts at once (default 4)'),
  infer: z.boolean().describe('Have an agent work out the needs that nothing declares (default true)'),
  ahead: z.boolean().describe('Start a story while its needs are still in review (default true)'),
  board: text.describe("sprint-status.yaml, or a spec folder's stories.yaml (default: found)"),
  epics: listOf(text).describe('The epics files (default: found)'),
  setup: listOf(text).describe('Commands that prepare a worktree (default: detected)'),
  verify: z
    .union([listOf(text), fields({ add: listOf(text).default([]), drop: listOf(text).default([]) })])
    .describe(
      'Commands that check the project, or those to add to and drop from the detected ones; [] means no checks',
    ),
  verify_jobs: count.describe('Runs of the checks that may go at once (default 3)'),
  verify_beside: z.boolean().describe('Run the checks beside the review, and not before it (default true)'),
  verify_timeout: duration.describe('The deadline of the tests (default 30m)'),
  stall: duration.describe('How long an agent may be silent (default 30m)'),
  lean: z.boolean().describe("Turn off bmad-build-auto's own reviewers, as storyloop's review follows (default false)"),
  copy: listOf(text).describe('Ignored files that a worktree needs'),
  routes: listOf(route).describe('Which agent does what; the first match wins'),
  agents: z.record(z.string(), agent).describe('Settings of claude and codex, and any other CLI'),
  budget: fields({ ...caps, weekly, story: fields(caps).optional() }).describe(
    'Caps for the run, and under story for each',
  ),
  pr: z.boolean().describe('End every run as a pull request, as --pr does (default false)'),
  pr_base: text.describe(
    "The branch that pull requests go into (default: yours if the remote has it, or else the remote's default)",
  ),
  ci_rounds: z.int().min(0).max(20).describe('Repairs of CI in a row before a person is asked (default 3)'),
  ci_timeout: duration.describe('The longest wait for CI, or for the network (default 1h)'),
  ci_grace: duration.describe('How long checks may take to appear (default 2m)'),
  notify: listOf(notifier.transform(toNotifier)).describe('desktop, a URL, {command: …} or {webhook: URL}'),
};

export type RouteFields = z.output<typeof route>;
export type AgentFields = z.output<typeof agent>;

/** What `state/config.schema.json` holds, for editors. */
export function configJsonSchema(): object {
  const schema = fields(CONFIG_FIELDS).partial().nullable().meta({ title: 'storyloop config' });
  return z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
}

function readAttempt(word: string): Route['attempt'] {
  const [, first, open, last] = /^([1-9]\d{0,3})(?:(\+)|(?:-|\.\.)(\d{1,4}))?$/.exec(word) ?? [];
  const [from, to] = [Number(first), Number(last ?? first)];
  if (!(from <= to)) return undefined;
  return open ? { from } : { from, to };
}

function isWebUrl(word: string): boolean {
  return /^https?:\/\//i.test(word) && URL.canParse(word);
}

function toNotifier(entry: z.output<typeof notifier>): Notifier {
  if (typeof entry === 'string') return entry === 'desktop' ? { kind: 'desktop' } : { kind: 'webhook', url: entry };
  return entry.webhook ? { kind: 'webhook', url: entry.webhook } : { kind: 'command', command: entry.command ?? '' };
}
