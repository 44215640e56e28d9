import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { randomPieces, URL_PASSWORD } from './values.ts';

type Rule = (typeof rules)[number];
interface Report {
  message: Record<string, unknown>;
}

/** The rule for Google Cloud only names a file, whose key another rule finds. A comment must not turn a rule off. */
const SCANNERS = rules.filter(({ meta }) => !/-(gcp|filter-comments)$/.test(meta.id));
/** What secretlint lacks: Stripe's live keys, AWS's key ids, Azure's account keys and Discord's webhooks. */
const MORE_SHAPES =
  /\b[sr]k_live_[A-Za-z0-9]{24,247}|\bAKIA[A-Z2-7]{16}\b|(?<=AccountKey=)[A-Za-z0-9+/]{86}==|discord(?:app)?\.com\/api\/webhooks\/\d{17,20}\/[\w-]{60,80}/g;
const PLACEHOLDER = /x{8}|EXAMPLE/i;
/** A password for a server on the developer's own machine, or in a container beside it, opens nothing. */
const LOCAL_SERVER = /@(?:127\.0\.0\.1|[\w-]+|[\w.-]+\.(?:local|test|invalid))(?:[:/]|$)/;

/** The values in a file that have the shape of a well-known token or key. */
export async function findTokens(path: string, content: string): Promise<string[]> {
  const found = [
    ...(await Promise.all(SCANNERS.map((rule) => scan(rule, path, content)))).flat(),
    ...(content.match(MORE_SHAPES) ?? []),
  ];
  // The rule for addresses reads on past the end of a quotation.
  return [...new Set(found.map((token) => token.replace(/["'`].*/, '')))].filter(isReal);
}

/** The rules are called directly. secretlint's own engine keeps a timing of every call, and slows down as they pile up. */
async function scan(rule: Rule, filePath: string, content: string): Promise<string[]> {
  const quoted: unknown[] = [];
  const context = {
    createTranslator: () => (_id: string, data: Report['message']) => data,
    report: ({ message }: Report) => quoted.push(...Object.values(message ?? {})),
  };
  await rule.create(context as never, {}).file?.({ content, filePath } as never);
  return quoted.filter((value): value is string => typeof value === 'string' && content.includes(value));
}

function isReal(token: string): boolean {
  const password = [...token.matchAll(URL_PASSWORD)][0]?.[1];
  if (token.includes('PRIVATE KEY')) return true;
  return (
    !PLACEHOLDER.test(token) && !(password && LOCAL_SERVER.test(token)) && randomPieces(password ?? token).length > 0
  );
}
