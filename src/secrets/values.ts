const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|MNEMONIC|(KEY|TOKEN)S?(_|$)|(^|_)(PASS|PWD|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|HEADERS|SIG)(_|$)/i;
const PUBLIC_NAME = /^PWD$|^GIT_CONFIG_KEY_|PUBLIC|PUBLISHABLE/i;
/** Such a setting says what to use or where it is, even if the rest of its name is a secret's. */
const DESCRIPTIVE_NAME =
  /(^|_)(FILE|PATH|DIR|SOCK|URL|URI|HOST|DOMAIN|NAME|TYPE|MODE|METHOD|PROVIDER|STRATEGY|PREFIX|REGION|MODEL|VERSION|TITLE|DESCRIPTION|COMMAND|BUCKET|IMAGE|EMAIL|FROM|SCOPES?|OPTIONS)$/i;
const PASSWORD_NAME = /(PASSW(OR)?D|PASSPHRASE|SECRET(_KEY)?|(^|_)(PASS|PWD|PIN))$/i;
export const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/g;
/** As in a connection string, or the query of an address. */
const INNER_SETTING = /(?:^|[;&?\s])-{0,2}([A-Za-z][\w-]{0,40})=([^;&\s]+)/g;
const REFERENCE = /\$\{[^}]{0,200}\}|\$\([^)]{0,200}\)|(?<!\w)\$[A-Z_]{2,100}\b/g;
const LOCAL_ADDRESS = /^\w+:\/\/(localhost|127\.0\.0\.1)\b/;
const SHORTEST_SECRET = 8;
/** A piece with no name to tell what it is. Shorter ones turn up by chance. */
const SHORTEST_PIECE = 12;
/** More words than this may be a passphrase or a licence key. */
const MOST_WORDS = 3;
/** Words, numbers and paths also turn up in code and logs, which masking them would garble. */
const ORDINARY_VALUE = /^([a-z]{1,15}|[A-Z]{1,15}|[\d.]{1,15}|[.~]{0,2}\/[\w.-]{1,15}\/[\w./ -]*)$/;
/** What people set as a password where none is needed, alone or joined up. */
const STOCK_WORDS =
  /password|passwd|pass|secret|postgres(?:ql)?|mysql|mariadb|mongo|redis|rabbitmq|minio|database|db|testing|test|development|dev|production|localhost|local|example|default|changeme|changeit|administrator|admin|root|user|guest|super|your|my|required|optional|disabled|undefined|1234(?:5678?9?0?)?/gi;

/**
 * The secrets that a value's name or form gives away. This is the rule for the environment and for source code,
 * where most values are none.
 */
export function evidentSecrets(name: string, given: string): string[] {
  const value = given.trim().replace(/^(Bearer|Basic|token)\s+/i, '');
  const inner = [...value.matchAll(INNER_SETTING)].flatMap(([, key = '', text = '']) => byName(key, text));
  const passwords = [...value.matchAll(URL_PASSWORD)].flatMap(([, password = '']) => [password, unescapeUrl(password)]);
  // Whoever has the address of a webhook can post to it.
  const isWebhook = /HOOK/i.test(name) && /^https?:\/\//.test(value) && !LOCAL_ADDRESS.test(value);
  const found = [
    ...byName(name, value),
    ...inner,
    ...passwords.filter(isPassword),
    ...(isWebhook ? [value, ...randomPieces(value)] : []),
  ];
  return found.filter((each) => each.length >= SHORTEST_SECRET && !/\$[{(]|^\$[A-Z_]+$/.test(each));
}

/** The rule for a file of settings that git does not track: a value is secret unless it is plainly not. */
export function presumedSecrets(name: string, value: string): string[] {
  const evident = evidentSecrets(name, value);
  if (PUBLIC_NAME.test(name)) return evident;
  const literal = value.replace(REFERENCE, ' ').trim();
  const isWhole = name !== '' && evident.length === 0 && literal === value.trim() && !isPlain(name, literal);
  return [...evident, ...(isWhole ? [literal] : []), ...randomPieces(literal)];
}

/** The parts of a value that look random, such as the token in an address. Each is a secret without the rest. */
export function randomPieces(value: string): string[] {
  const pieces = /^[A-Za-z0-9+/]{40,}=*$/.test(value) ? [value] : value.split(/[^\w+~-]+/);
  // Packages and hosts have names of several words with nothing between them.
  const isName = (word: string): boolean => isWord(word) || (/^[a-z]{16,24}$/.test(word) && !/[^aeiouy]{5}/.test(word));
  return pieces.filter((piece) => piece.length >= SHORTEST_PIECE && !wordsOf(piece).every(isName));
}

function byName(given: string, value: string): string[] {
  const name = given.replace(/[.-]/g, '_');
  if (!SECRET_NAME.test(name) || PUBLIC_NAME.test(name) || DESCRIPTIVE_NAME.test(name)) return [];
  return (PASSWORD_NAME.test(name) ? isPassword(value) : !ORDINARY_VALUE.test(value)) ? [value] : [];
}

function isPassword(text: string): boolean {
  return !ORDINARY_VALUE.test(text) || text.replace(STOCK_WORDS, '') !== '';
}

/** A number, a few words, or a path, an address or a list that is made of words. */
function isPlain(name: string, value: string): boolean {
  if (value.length < SHORTEST_SECRET) return true;
  if (/^[\d.]{1,15}$/.test(value)) return !PASSWORD_NAME.test(name) || !isPassword(value);
  if ([...value.matchAll(URL_PASSWORD)].some(([, password = '']) => isPassword(password))) return false;
  const words = wordsOf(value);
  const isDescribed = DESCRIPTIVE_NAME.test(name.replace(/([a-z])([A-Z])|[.-]/g, '$1_$2'));
  const isPunctuated = /[/:.,]/.test(value) || (!/[!#%^*]/.test(value) && words.length <= MOST_WORDS);
  return words.every(isWord) && (isDescribed || isPunctuated);
}

function wordsOf(text: string): string[] {
  return text.split(/[^\p{L}\p{N}]+/u).filter(Boolean);
}

/** A port, a date, a short code such as `s3` or `utf8`, or letters that can be read aloud, in any of the usual cases. */
function isWord(text: string): boolean {
  if (text.length <= 3 || /^(\d{1,5}|20\d{6}|[a-z]{1,5}\d{1,3}[a-z]{0,2}\d?|[^\p{ASCII}]{1,20})$/iu.test(text))
    return true;
  const parts = text.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u);
  const isReadable = (part: string): boolean =>
    /^(\p{Lu}?\p{Ll}{1,15}|\p{Lu}{2,15})$/u.test(part) && !/[b-df-hj-np-tv-xz]{6}/i.test(part);
  return parts.every(isReadable) && text.length / parts.length >= 3;
}

function unescapeUrl(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
