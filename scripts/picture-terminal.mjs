// Takes docs/images/terminal.png from a real run of the demo. Needs a build, tmux, and chromium on PATH.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const COLUMNS = 104;
const LOOKS = {
  1: 'font-weight:700;color:#fff',
  2: 'opacity:.6',
  31: 'color:#ff7b72',
  32: 'color:#56d364',
  33: 'color:#e3b341',
  36: 'color:#56c8e8',
};
const root = fileURLToPath(new URL('..', import.meta.url));

await photograph(await watchDemo());

/** The screen at the moment that has most to show. */
async function watchDemo() {
  const scratch = mkdtempSync(join(tmpdir(), 'storyloop-'));
  const env = { PATH: process.env.PATH, HOME: scratch, LANG: 'C.UTF-8', TMUX_TMPDIR: scratch };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-L', 'picture', ...args], { env, encoding: 'utf8' });
  const demo = [process.execPath, join(root, 'dist/storyloop.js'), 'demo', join(scratch, 'moon-almanac')];
  tmux('new-session', '-d', '-x', String(COLUMNS), '-y', '50', 'sh', '-c', '"$@"; echo "exit $?"; cat', 'sh', ...demo);
  try {
    let best = '';
    for (let screen = ''; !/^exit \d/m.test(screen); screen = tmux('capture-pane', '-p', '-e')) {
      if (interest(screen) > interest(best)) best = screen;
      await sleep(50);
    }
    if (interest(best) === 0) throw new Error('The demo showed no live view.');
    return best.slice(best.indexOf('Epic 1')).trimEnd();
  } finally {
    tmux('kill-server');
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

function interest(screen) {
  const times = (text) => screen.split(text).length - 1;
  return (
    times('●') &&
    times('●') + 4 * Math.min(times('landed as'), 1) + Math.min(times('[scripted]'), 2) * 1.5 + times('sent to fix')
  );
}

async function photograph(screen) {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium || command -v chromium-browser'], {
    encoding: 'utf8',
  }).trim();
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage({ deviceScaleFactor: 2 });
    await page.setContent(`<pre style="display:inline-block;margin:0;width:${COLUMNS}ch;padding:22px 26px;border-radius:12px;
      background:#11151c;color:#d5dbe3;font:14px/1.45 'DejaVu Sans Mono',Menlo,monospace"><b style="color:#fff">$ storyloop demo</b>\n\n${toHtml(screen)}</pre>`);
    await page.locator('pre').screenshot({ path: join(root, 'docs/images/terminal.png'), omitBackground: true });
  } finally {
    await browser.close();
  }
}

/** The view uses one look at a time. tmux restates the default colours (39, 49) after a reset, which changes no other look. */
function toHtml(screen) {
  const [start, ...pieces] = screen.replaceAll('&', '&amp;').replaceAll('<', '&lt;').split('\u001b[');
  let [html, look] = [start, 0];
  for (const piece of pieces) {
    const [, codes, text] = /^([\d;]*)m(.*)$/s.exec(piece);
    const code = Number(codes.split(';').at(-1));
    if (code < 39 || (code === 39 && look > 30)) look = code;
    html += `<span style="${LOOKS[look] ?? ''}">${text}</span>`;
  }
  return html;
}
