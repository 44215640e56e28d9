import { parse, TomlError } from 'smol-toml';
import { UserError } from '../problem.ts';

/** One of BMAD's TOML files. A syntax error names the file and the line. */
export function parseToml(text: string, file: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new UserError({
      file,
      line: error.line,
      message: error.message.split('\n', 1).join(),
      fix: 'Correct this line. If it looks right, check for no-break spaces, curly quotes or code fences left by pasting.',
    });
  }
}
