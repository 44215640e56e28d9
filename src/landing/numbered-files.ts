/** A file or folder that takes a number in the sequence of its parent folder. */
interface Numbered {
  path: string;
  /** The same for all that take this number in this sequence. */
  slot: string;
  /** Without extensions, so that `5_x.up.sql` and `5_x.down.sql` are one thing. */
  title: string;
}

const FLYWAY = /^([VUB])(\d+(?:[._]\d+)*)__(.*)/;
const PREFIX = /^(adr|rfc|migration|version|m|v)[-_]?(?=\d)/i;
/** A number that is padded to four digits stands alone. Others may have parts, as a story's `1-2` or a date has. */
const NUMBER = /^(?:0\d{3,}[a-z]?|\d+[a-z]?(?:[-_.T]\d+[a-z]?)*)(?=[-_. ]|$)/;
const DATE = /^(19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d/;
const SEQUENCE = /(^|\/)([^/]*migrat[^/]*|adrs?|decisions|rfcs?)\/|\.sql$/i;
/** Their numbers are sizes more often than places in an order. */
const MEDIA = /\.(png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|mp[34]|wav|ogg)$/i;

/**
 * Finds each added file whose number another story has taken, as two `migrations/0005_*.sql` do. Git merges those
 * without a word. A path that both have added is not listed: git sees that conflict itself.
 */
export function numberClashes(added: string[], addedByOthers: string[]): { path: string; other: string }[] {
  // It is enough to keep two different titles for each number, since any given title differs from one of them.
  const taken = new Map<string, Numbered[]>();
  for (const other of addedByOthers.flatMap(numberedParts)) {
    const holders = taken.get(other.slot) ?? [];
    if (holders.length < 2 && holders[0]?.title !== other.title) taken.set(other.slot, [...holders, other]);
  }
  const shared = new Set(addedByOthers);
  return added
    .filter((path) => !shared.has(path))
    .flatMap((path) => {
      const [other] = numberedParts(path).flatMap(
        ({ slot, title }) => taken.get(slot)?.filter((holder) => holder.title !== title) ?? [],
      );
      return other ? [{ path, other: other.path }] : [];
    });
}

function numberedParts(path: string): Numbered[] {
  if (MEDIA.test(path)) return [];
  const names = path.split('/');
  return names.flatMap((name, index) => {
    const [number, rest] = splitNumber(name, SEQUENCE.test(path)) ?? [];
    if (number === undefined || rest === undefined) return [];
    const slot = [...names.slice(0, index), number.replace(/\d+/g, (digits) => digits.replace(/^0+\B/, ''))].join('/');
    return [{ path, slot, title: rest.replace(/\..*/, '') }];
  });
}

/** A name's number, with any prefix, and the rest of it. Undefined where the number is no place in an order. */
function splitNumber(name: string, isKnownSequence: boolean): [string, string] | undefined {
  const [, kind, version, description = ''] = FLYWAY.exec(name) ?? [];
  if (version) return [`${kind}${version.replaceAll('_', '.')}`, description];

  const [written = '', prefix = ''] = PREFIX.exec(name) ?? [];
  const number = NUMBER.exec(name.slice(written.length))?.[0];
  if (!number) return undefined;
  const isOrdered = isKnownSequence || /^(adr|rfc)$/i.test(prefix);
  if (!isPlace(number, isOrdered) || (prefix && !isOrdered)) return undefined;
  return [prefix.toLowerCase() + number, name.slice(written.length + number.length)];
}

function isPlace(number: string, isOrdered: boolean): boolean {
  const digits = number.replace(/\D/g, '').length;
  // Many things happen on one day. Migration tools, though, take `20240131` as a version.
  if (DATE.test(number) && digits < 12) return isOrdered && /^\d+$/.test(number);
  if (isOrdered || digits >= 10 || number.startsWith('0')) return true;
  // Elsewhere `404`, `2024` and `3d` name a subject.
  return /^\d\d?($|[-_.])/.test(number);
}
