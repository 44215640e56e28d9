import type { Template } from 'liquidjs';
import { UserError } from '../problem.ts';
import { liquid } from './liquid.ts';

const parsed = new Map<string, Template[]>();

/** Fills in a template. The values stay text: Liquid inside them is not run. A failure throws a UserError. */
export function render(template: string, variables: object): string {
  try {
    return liquid().renderSync(parse(template), variables);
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
  const templates = parsed.get(template) ?? liquid().parse(template);
  parsed.set(template, templates);
  return templates;
}
