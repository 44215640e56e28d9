// Each folder may import from those to its right, and never the other way.
const LAYERS = ['cli', 'launch', 'controller', 'attempt', 'landing', 'workspace', 'git'];
const ENGINE = `^src/(${LAYERS.join('|')})/`;

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only', 'dynamic-import'] } }),
    forbid('core-is-pure', { path: '^src/core/' }, { pathNot: '^src/core/' }),
    ...LAYERS.slice(1).map((layer, above) =>
      forbid(
        `${layer}-looks-down`,
        { path: `^src/${layer}/` },
        { path: `^src/(${LAYERS.slice(0, above + 1).join('|')})/` },
      ),
    ),
    forbid(
      'readers-know-no-engine',
      { path: '^src/(agents|bmad|config|gates|journal|loop|plan|system|text|tmux)/' },
      { path: ENGINE },
    ),
    forbid('views-only-read', { path: '^src/views/' }, { path: '^src/(cli|launch|controller|landing)/' }),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
