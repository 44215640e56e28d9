export function isClaudeModel(model: string): boolean {
  return /claude|^(opus|sonnet|haiku|fable|best|default)/i.test(model);
}
