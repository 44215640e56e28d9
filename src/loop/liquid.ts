import type * as Library from 'liquidjs';

const TEMPLATE_LIMITS = { renderMs: 5000, characters: 20_000_000 } as const;

let engine: Library.Liquid | undefined;

/** It is set up at its first use, because planning a built-in loop reads no template. */
export function liquidLibrary(): typeof Library {
  return require('liquidjs');
}

/** The engine for prompts and conditions: strict, bounded, and unable to read files. */
export function liquid(): Library.Liquid {
  engine ??= createEngine();
  return engine;
}

function createEngine(): Library.Liquid {
  const { Liquid } = liquidLibrary();
  const created = new Liquid({
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    // Variables that have nothing to say are empty text, which a condition should take as false.
    jsTruthy: true,
    templates: {},
    // A prompt should not depend on the system's.
    locale: 'en-US',
    renderLimit: TEMPLATE_LIMITS.renderMs,
    memoryLimit: TEMPLATE_LIMITS.characters,
    outputEscape: printable,
  });
  // A run stores its templates, so none may read another file.
  for (const tag of ['include', 'render', 'layout', 'block']) delete created.tags[tag];
  // Liquid's own limits do not count output, so a loop could fill the memory with it well within the time allowed.
  const renderTemplates = created.renderer.renderTemplates.bind(created.renderer);
  created.renderer.renderTemplates = (templates, context, emitter) =>
    renderTemplates(templates, context, emitter ?? boundedEmitter());
  return created;
}

function boundedEmitter(): Library.Emitter {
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
  const value: unknown = liquidLibrary().toValue(output);
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
