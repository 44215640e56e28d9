// Takes docs/images/page*.png from a real run of the demo. Build first: npm run build
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { launchChromium, startUi } from './chromium.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const cli = join(root, 'dist/storyloop.js');
const scratch = mkdtempSync(join(tmpdir(), 'picture-'));
const cwd = join(scratch, 'moon-almanac');
const env = { ...process.env, XDG_STATE_HOME: scratch, TMUX_TMPDIR: scratch };
const storyloop = (dir, ...args) => execFileSync(process.execPath, [cli, ...args], { cwd: dir, env });

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1200, height: 892 }, deviceScaleFactor: 1.5 });
page.setDefaultTimeout(300_000);
const take = (name, options) => page.screenshot({ path: join(root, 'docs/images', name), ...options });

storyloop(scratch, 'demo', cwd, '--detach');
const ui = await startUi(cli, { cwd, env });
try {
  await page.goto(ui.url);
  await page.locator('.node.running', { hasText: /1\.4.*Running (dev|review)/ }).waitFor();
  await page.locator('.working .activity:not(:empty)').first().waitFor();
  await take('page.png');

  await page.getByRole('status').filter({ hasText: 'Done' }).waitFor();
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.locator('.node', { hasText: '1.1' }).click();
  await page.getByRole('dialog').getByRole('link', { name: 'fix' }).click();
  await page.getByRole('tab', { name: 'Diff' }).click();
  await page.locator('.diff').waitFor();
  await take('page-attempt.png');
} finally {
  await browser.close();
  ui.child.kill();
  storyloop(cwd, 'stop');
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
