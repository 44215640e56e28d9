/** Users of both CLIs report this on macOS. On Linux, Chromium starts in both sandboxes. */
const NO_CHROMIUM_ON_MACOS =
  'Chromium cannot start in the sandbox, and seems to crash. Do not try to mend or reinstall it: write any browser tests, and say that you could not run them.';

/** What holds in the sandbox of either CLI. */
export function commonAdvice(access: 'read' | 'write'): string[] {
  const gitConfig =
    '`git config` cannot write ("could not lock config file"). Leave the lock alone, and use `git -c name=value`.';
  return [
    ...(access === 'write' ? [gitConfig] : []),
    `"Read-only file system" or "Operation not permitted" is the sandbox, and no fault to mend. Point a tool's ${access === 'write' ? 'cache' : 'cache or output'} at \`$TMPDIR\`.`,
    ...(process.platform === 'darwin' ? [NO_CHROMIUM_ON_MACOS] : []),
  ];
}
