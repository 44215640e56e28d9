export { planJson } from './show-json.ts';
export { planMermaid } from './show-mermaid.ts';
export type { ShowOptions, StepAgents } from './show-parts.ts';
export { planText } from './show-text.ts';
