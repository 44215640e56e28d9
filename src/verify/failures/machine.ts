import { CONFIG_FILE } from '../../config/defaults.ts';
import type { Problem } from '../../problem.ts';
import { copying, type Failure, NOT_FOUND } from './failure.ts';

const NAME = '([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)';
const MISSING_VARIABLE = [
  /Failed to replace env in config: \$\{(\w+)\}/,
  /(?:Environment variable not found|Cannot resolve environment variable):? \(?(\w+)/,
  /: (\w+): (?:unbound variable|parameter (?:null or )?not set)/,
  new RegExp(`KeyError: '${NAME}'`),
  new RegExp(`(?:[Mm]issing|[Pp]lease (?:set|define|add)|[Ii]nvalid environment)[^\\n]{0,60}?\\b${NAME}\\b`),
  new RegExp(
    `(?<!ReferenceError: )\\b${NAME}\\b['"\`]?(?: env(?:ironment)? var(?:iable)?)? (?:is |must be )?(?:not (?:set|defined)|required|missing|set$)`,
    'm',
  ),
];
const MISSING_TOOL = [
  /(?:^|: )([\w.+-]+): (?:command )?not found$/m,
  /command not found: ([\w.+-]+)$/m,
  /^make(?:\[\d+\])?: ([\w.+-]+): No such file or directory$/m,
  /Failed to spawn: `([\w.+-]+)`/,
];
const HOW_TO_INSTALL = new Map([
  ['pnpm', 'npm install -g pnpm'],
  ['yarn', 'npm install -g yarn'],
  ['bun', 'npm install -g bun'],
  ['deno', 'npm install -g deno'],
  ['uv', 'pipx install uv'],
  ['poetry', 'pipx install poetry'],
]);

export function missingEnvFile({ output, failed }: Failure): Problem | undefined {
  const line = output.split('\n').find((each) => NOT_FOUND.test(each) && /[ '"/]\.env\b/.test(each));
  const [name] = /\.env(\.[\w.]*\w)?/.exec(line?.slice(line.search(/[ '"/]\.env\b/)) ?? '') ?? [];
  if (!name) return undefined;
  return {
    message: `It reads ${name}, which git does not track, so a fresh checkout does not have it.`,
    fix: `Put ${copying(failed, name)}`,
  };
}

export function missingVariable({ output, failed }: Failure): Problem | undefined {
  const name = firstMatch(output, MISSING_VARIABLE);
  if (!name || /^(ERR|MODULE)_/.test(name)) return undefined;
  return {
    message: `It needs the environment variable ${name}, which is not set.`,
    fix: `Run \`export ${name}=…\` before storyloop. If a file that git ignores sets it, put ${copying(failed, '.env')}`,
  };
}

export function wrongVersion({ output }: Failure): Problem | undefined {
  if (!/\bcode EBADENGINE|ERR_PNPM_UNSUPPORTED_ENGINE|The engine "\w+" is incompatible/.test(output)) return undefined;
  const wanted = firstMatch(output, [/notsup Required: (.+)/, /Expected version:? "?([^"\n]+)/]);
  return {
    message: `The project asks for another version of Node.js or of its package manager${wanted ? `: ${wanted}` : ''}.`,
    fix: 'Start storyloop from a shell that has that version first on its PATH.',
  };
}

export function missingTool({ output, setup, failed }: Failure): Problem | undefined {
  const tool = firstMatch(output, MISSING_TOOL);
  if (!tool) return undefined;
  const install = HOW_TO_INSTALL.get(tool);
  const isInScript = !failed.run.split(' ').includes(tool) && setup.length > 0;
  return {
    message: `\`${tool}\` is not installed, or is not on the PATH that storyloop was started with.`,
    fix: install
      ? `Run \`${install}\`.`
      : `Install ${tool}${isInScript ? ", or add it to the project's dependencies" : ''}.`,
  };
}

export function missingModule({ output, failed }: Failure): Problem | undefined {
  const name = firstMatch(output, [/No module named '?(\w+)/]);
  if (!name || /\b(uv|poetry|pdm|pipenv) /.test(failed.run)) return undefined;
  return {
    message: `The project has no lockfile, so the Python on your PATH is used, and it cannot import ${name}.`,
    fix: "Activate the project's virtualenv, or install the project's requirements, before you start storyloop.",
  };
}

export function noAccess({ output }: Failure): Problem | undefined {
  if (/\bcode E40[13]\b|ERR_PNPM_FETCH_40[13]/.test(output))
    return {
      message: 'The registry refused the login.',
      fix: `Log in to it. If the token is in an .npmrc that git ignores, put this in ${CONFIG_FILE}:\ncopy: [".npmrc"]`,
    };
  if (/\b(EAI_AGAIN|ENOTFOUND)\b|Temporary failure in name resolution|Could not resolve host/.test(output))
    return {
      message: 'It needs the network, and a host could not be found.',
      fix: 'Check the connection and your proxy settings, then try again.',
    };
  if (
    !/Cannot connect to the Docker daemon|Could not find a (working container runtime|valid Docker)|(ECONNREFUSED|[Cc]onnection refused|reach database server).{0,60}:`?(5432|3306|6379|27017)\b|port (5432|3306) failed/.test(
      output,
    )
  )
    return undefined;
  return {
    message: 'It needs a database or Docker, which is not running.',
    fix: `Start it, or set \`verify\` in ${CONFIG_FILE} to the tests that run without it.`,
  };
}

function firstMatch(output: string, patterns: RegExp[]): string | undefined {
  return patterns.map((pattern) => pattern.exec(output)?.[1]).find(Boolean);
}
