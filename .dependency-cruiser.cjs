// The folders that act on a run. Each may import from those to its right, and never the other way.
const LAYERS = [
  'cli',
  'launch',
  'controller',
  'workflow',
  'attempt',
  'pull',
  'delivery',
  'report',
  'landing',
  'verify',
  'worktree',
  'forge',
  'git',
];
const ACTING = [...LAYERS, 'runner', 'takeover', 'tmux', 'page', 'notify', 'demo'];

const within = (folders) => `^src/(${folders.join('|')})/`;
const forbid = (name, from, to, more) => ({ name, severity: 'error', from, to, ...more });

module.exports = {
  forbidden: [
    forbid('no-cycles-between-files', {}, { circular: true }),
    forbid('one-writer-of-leases', { pathNot: '^src/worktree/' }, { path: '^src/worktree/record' }),
    forbid('no-cycles-between-folders', { path: '^src/[^/]+$' }, { circular: true }, { scope: 'folder' }),
    forbid('core-is-pure', { path: '^src/core/' }, { pathNot: '^src/core/' }),
    ...LAYERS.slice(1).map((layer, above) =>
      forbid(`${layer}-looks-down`, { path: within([layer]) }, { path: within(LAYERS.slice(0, above + 1)) }),
    ),
    forbid(
      'readers-know-no-engine',
      {
        path: within([
          'agents',
          'backlog',
          'bmad',
          'config',
          'estimate',
          'gates',
          'journal',
          'loop',
          'plan',
          'secrets',
          'system',
          'text',
          'tracker',
        ]),
      },
      { path: within(ACTING) },
    ),
    forbid(
      'views-only-read',
      { path: '^src/views/' },
      {
        path: [within(ACTING), '^src/journal/(write|inbox)', '^src/system/(shell|supervise)', '/execa/'],
        reachable: true,
      },
    ),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
