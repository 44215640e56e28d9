// How soon an event is on the page, and how smoothly a large run scrolls.
import { closeSync, mkdirSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { launchChromium, startUi } from '../scripts/chromium.mjs';
import { createJournal, openJournal, readJournal } from './internals.mjs';
import { CLI } from './project.mjs';

const STEPS = ['create', 'dev', 'review', 'land'];
const STORIES_PER_EPIC = 10;
const EVENTS = 40;

/** Milliseconds, with every epic unfolded and the page scrolling all the while. */
export async function measurePage({ cli = CLI, stories = 250 } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'page-bench-'));
  const run = await startLargeRun(dir, stories);
  const { url, child } = await startUi(cli, { cwd: dir });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(url);
    const load = await (
      await page.waitForFunction(() => document.querySelector('.node') && performance.now())
    ).jsonValue();
    await page.$$eval('.group > [aria-expanded=false]', (buttons) => buttons.map((button) => button.click()));
    await sleep(1000);
    await page.evaluate(watchFrames);
    const written = [];
    for (let event = 0; event < EVENTS; event++) {
      const at = Date.now();
      written.push({ at, attempts: run.advance() });
      await sleep(200 + ((event * 37) % 100));
    }
    await page.waitForFunction((last) => window.frameLog.at(-2)?.attempts === last, written.at(-1).attempts);
    const frames = await page.evaluate(() => window.frameLog);
    // The frame after the one that has the change: by then it has been painted.
    const shownAt = (attempts) => frames[frames.findIndex((frame) => frame.attempts >= attempts) + 1].at;
    return {
      stories,
      load: Math.round(load),
      eventToPage: spread(written.map(({ at, attempts }) => shownAt(attempts) - at)),
      frame: spread(frames.slice(1).map(({ at }, index) => at - frames[index].at)),
    };
  } finally {
    await browser.close();
    child.kill();
    run.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

function watchFrames() {
  window.frameLog = [];
  const counter = document.querySelector('.overview dl > :last-child .figure');
  const onFrame = () => {
    window.frameLog.push({ at: Date.now(), attempts: Number(counter.textContent) });
    scrollTo(0, (scrollY + 12) % (document.body.scrollHeight - innerHeight));
    requestAnimationFrame(onFrame);
  };
  onFrame();
}

function spread(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.floor((sorted.length - 1) * share)];
  return { median: at(0.5), p95: at(0.95), worst: at(1) };
}

/** A made-up run, 80% done, in which this process plays the controller. `advance` ends an attempt and starts one. */
async function startLargeRun(dir, stories) {
  const runDir = join(dir, '.storyloop/runs/1');
  mkdirSync(runDir, { recursive: true });
  const plan = largePlan(stories);
  createJournal(join(runDir, 'journal.jsonl'), plan);
  let clock = 0;
  const journal = openJournal(readJournal(join(runDir, 'journal.jsonl')), () => clock);
  const lock = openSync(join(runDir, 'writer'), 'a+');
  tryLock(lock);
  const { state } = journal;

  const advance = () => {
    const [oldest] = state.running;
    if (oldest) {
      clock += 20_000 + ((oldest.id * 7919) % 90_000);
      const usage = oldest.agent && { usd: (clock - oldest.startedAfter) / 4e5, tokens: clock - oldest.startedAfter };
      const ended = { id: oldest.id, outcome: { kind: 'passed' }, ms: clock - oldest.startedAfter, usage };
      journal.append({ type: 'attempt-ended', ...ended });
    }
    const busy = new Set([...state.running].map(({ task }) => task));
    const ready = [...state.open].filter(
      ({ plan, needs }) => !busy.has(plan.key) && needs.every((need) => state.tasks.get(need).end),
    );
    for (const task of ready.slice(0, plan.settings.jobs - busy.size)) {
      const step = STEPS[task.attempts.length];
      const agent = step === 'land' ? undefined : { name: step === 'review' ? 'codex' : 'claude' };
      const start = { id: state.attempts.size + 1, task: task.plan.key, step, number: 1, agent, fresh: true };
      journal.append({ type: 'attempt-started', ...start });
    }
    return state.attempts.size;
  };
  while (state.open.size > Math.max(stories / 5, EVENTS / 2)) advance();
  const close = () => {
    journal.close();
    closeSync(lock);
  };
  return { advance, close };
}

function largePlan(stories) {
  const numberOf = (index) => `${Math.floor(index / STORIES_PER_EPIC) + 1}.${(index % STORIES_PER_EPIC) + 1}`;
  const keyOf = (index) => `${numberOf(index).replace('.', '-')}-story`;
  const tasks = Array.from({ length: stories }, (_, index) => ({
    key: keyOf(index),
    kind: 'story',
    title: `Story ${index + 1} of a long sprint`,
    flow: 'story',
    number: numberOf(index),
    epic: numberOf(index).split('.')[0],
    needs: [index - 1 - (index % 3), index - 4 - (index % 2)].filter((need) => need >= 0).map(keyOf),
  }));
  const story = STEPS.map((id, index) => ({
    ...{ id, kind: id === 'land' ? 'land' : 'agent', role: 'main', needs: STEPS.slice(0, index).slice(-1) },
    ...{ attempts: 3, access: 'write', retry: 'resume', conditional: false, vouches: false },
  }));
  const settings = { jobs: 4, flagRoutes: [], budget: {}, branch: 'main' };
  const routing = { routes: [], defaultAgent: 'claude', storyBudget: {} };
  return { id: '1', title: `${stories} stories`, flows: { story }, tasks, settings, ...routing };
}
