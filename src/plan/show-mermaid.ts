import { groupBy } from '../text/group-by.ts';
import { oneLine } from '../text/plain.ts';
import { forecast } from './critical-path.ts';
import type { Plan } from './plan.ts';
import { isOpen, isRunnable } from './runnable.ts';
import { shortNames } from './show-parts.ts';

/** The open stories by epic. An arrow leads from a need to its dependent, and is dotted for mere board order. */
export function planMermaid(plan: Plan): string {
  const nameOf = shortNames(plan);
  const open = plan.stories.filter(isOpen);
  const ids = new Map(open.map(({ key }, index) => [key, `s${index}`]));
  const members = groupBy(open, ({ epic }) => epic);
  const lines = ['flowchart TD'];
  for (const [index, { id, title }] of plan.epics.entries()) {
    if (!members.has(id)) continue;
    lines.push(`  subgraph e${index}[${mermaidLabel(title)}]`);
    for (const story of members.get(id) ?? []) {
      const status = isRunnable(story) ? '' : ' (will not run)';
      lines.push(`    ${ids.get(story.key)}[${mermaidLabel(`${nameOf(story.key)} ${story.title}${status}`)}]`);
    }
    lines.push('  end');
  }
  for (const { key, needs, source } of open) {
    const arrow = source.kind === 'order' ? '-.->' : '-->';
    for (const need of needs) if (ids.has(need)) lines.push(`  ${ids.get(need)} ${arrow} ${ids.get(key)}`);
  }
  const critical = forecast(plan, open.length).criticalPath.map((key) => ids.get(key));
  if (critical.length > 1) lines.push('  classDef critical stroke-width:3px', `  class ${critical.join(',')} critical`);
  return lines.join('\n');
}

/** Mermaid reads HTML, Markdown and directives inside a label, so all but harmless punctuation becomes an entity. */
export function mermaidLabel(text: string): string {
  return `"${oneLine(text).replace(/[!"#$%&*:;<>[\\\]_`{|}~]/g, (mark) => `#${mark.charCodeAt(0)};`)}"`;
}
