import { type Emitter, Liquid, type Template, toValue } from 'liquidjs';
import { UserError } from '../problem.ts';

const TEMPLATE_LIMITS = { renderMs: 5000, characters: 20_000_000 } as const;

export const liquid = new Liquid({
  strictVariables: true,
  strictFilters: true,
  lenientIf: true,
  // Variables that have nothing to say are empty text, which a condition should take as false.
  jsTruthy: true,
  templates: {},
  // Finding the system's takes half a Node start, and a prompt should not depend on it.
  locale: 'en-US',
  renderLimit: TEMPLATE_LIMITS.renderMs,
  memoryLimit: TEMPLATE_LIMITS.characters,
  outputEscape: printable,
});
// A run stores its templates, so none may read another file.
for (const tag of ['include', 'render', 'layout', 'block']) delete liquid.tags[tag];

// Liquid's own limits do not count output, so a loop could fill the memory with it well within the time allowed.
const renderTemplates = liquid.renderer.renderTemplates.bind(liquid.renderer);
liquid.renderer.renderTemplates = (templates, context, emitter) =>
  renderTemplates(templates, context, emitter ?? boundedEmitter());

const parsed = new Map<string, Template[]>();

/** Fills in a template. The values stay text: Liquid inside them is not run. A failure throws a UserError. */
export function render(template: string, variables: object): string {
  try {
    return liquid.renderSync(parse(template), variables);
  } catch (error) {
    const { message } = error as Error;
    throw new UserError(
      /limit exceeded|string length/.test(message)
        ? { message: `A template is past the template work limit (${message}).`, fix: 'Make its loops smaller.' }
        : {
            message: `A template could not be filled in: ${message}.`,
            fix: 'Put a value that may be absent inside {% if … %}, or give it a "| default:".',
          },
    );
  }
}

export function holds(condition: string, variables: object): boolean {
  return render(conditionTemplate(condition), variables) === 'yes';
}

export function conditionTemplate(condition: string): string {
  return `{% if ${condition} %}yes{% endif %}`;
}

export function parse(template: string): Template[] {
  const templates = parsed.get(template) ?? liquid.parse(template);
  parsed.set(template, templates);
  return templates;
}

function boundedEmitter(): Emitter {
  // Each piece costs about this much memory besides its text.
  const OVERHEAD = 32;
  let spent = 0;
  return {
    buffer: '',
    write(piece: unknown): void {
      const text = printable(piece);
      spent += text.length + OVERHEAD;
      if (spent > TEMPLATE_LIMITS.characters) throw new Error('output limit exceeded');
      this.buffer += text;
    },
  };
}

/** Liquid would print a mapping as `[object Object]`, and run a list's items together. */
function printable(output: unknown): string {
  const value: unknown = toValue(output);
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
