import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

export const PUPPET_AGENT = join(import.meta.dirname, 'puppet-agent.cjs');

/** One start of the puppet agent. The test acts in its worktree, and then lets it exit. */
function describeCall({ name, prompt, cwd, env, pid }, socket) {
  const send = (order) => socket.writable && socket.write(`${JSON.stringify(order)}\n`);
  const call = {
    agent: name,
    prompt,
    cwd,
    env,
    pid,
    story: env.STORYLOOP_STORY,
    step: env.STORYLOOP_STEP,
    attempt: Number(env.STORYLOOP_ATTEMPT),
    /** Such as `1-1-a dev`. */
    label: `${env.STORYLOOP_STORY || `epic-${env.STORYLOOP_EPIC}`} ${env.STORYLOOP_STEP}`,
    /** Settles when the process is gone. */
    gone: new Promise((done) => socket.on('close', done)),
    read: (path) => readFileSync(resolve(cwd, path), 'utf8'),
    exists: (path) => existsSync(resolve(cwd, path)),
    write(path, content) {
      mkdirSync(dirname(resolve(cwd, path)), { recursive: true });
      writeFileSync(resolve(cwd, path), content);
    },
    edit: (path, change) => call.write(path, change(call.read(path))),
    sh: (command) => execFileSync('sh', ['-c', command], { cwd, env, encoding: 'utf8', stdio: 'pipe' }),
    setStatus: (status, key = call.story) => call.edit(env.STORYLOOP_BOARD, (board) => withStatus(board, key, status)),
    editStory: (change) => call.edit(env.STORYLOOP_STORY_FILE, change),
    block: (question) => call.write(join(env.STORYLOOP_TMP, 'blocked.md'), question),
    output: (value) => call.write(join(env.STORYLOOP_TMP, 'output.json'), JSON.stringify(value)),
    print: (text) => send({ print: text }),
    /** Leaves a process behind, in a session of its own. */
    spawn: (command) => send({ spawn: command }),
    exit: (code = 0) => send({ exit: code }),
    /** Does what an honest agent would in this step of the base loop. */
    work: () => HONEST[call.step]?.(call),
    finish() {
      call.work();
      call.exit();
    },
  };
  return call;
}

export function withStatus(board, key, status) {
  return board.replace(
    new RegExp(`^(\\s*${key.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}:\\s*)[\\w-]+`, 'm'),
    `$1${status}`,
  );
}

const tickAll = (call) => call.editStory((story) => story.replaceAll('- [ ]', '- [x]'));

const HONEST = {
  create(call) {
    call.write(
      call.env.STORYLOOP_STORY_FILE,
      `# Story ${call.story}\n\n## Tasks\n\n- [ ] Write the code\n- [ ] Test it\n`,
    );
    call.setStatus('ready-for-dev');
  },
  dev(call) {
    call.write(`src/${call.story}.txt`, `${call.story}\n`);
    tickAll(call);
    call.setStatus('review');
  },
  review(call) {
    giveVerdicts(call);
    call.setStatus('done');
  },
  fix(call) {
    tickAll(call);
    call.setStatus('review');
  },
  resolve(call) {
    const files = call.sh("git grep -l '^<<<<<<< ' || true").split('\n').filter(Boolean);
    for (const file of files) call.edit(file, (text) => text.replace(/^(<{7}|\|{7}[^=]*={7}|={7}|>{7}).*\n/gm, ''));
  },
  retro(call) {
    const epic = call.env.STORYLOOP_EPIC;
    const lessons = 'The stories were small, and their reviews found little that needed mending.\n'.repeat(8);
    call.write(
      join(dirname(call.env.STORYLOOP_BOARD), `epic-${epic}-retro-2027-01-02.md`),
      `# Retrospective\n\n${lessons}`,
    );
    call.setStatus('done', `epic-${epic}-retrospective`);
  },
};

/** A reviewer's verdicts, in place of any earlier ones. */
export function giveVerdicts(call, verdicts = ['met: It works: its test passes']) {
  const story = call.exists(call.env.STORYLOOP_STORY_FILE) ? call.read(call.env.STORYLOOP_STORY_FILE) : '';
  const rest = story.replace(/\n### Verdicts\n\n(?:- (?:un)?met: .*\n)*/, '');
  const lines = verdicts.map((verdict) => `- ${verdict}\n`).join('');
  call.write(call.env.STORYLOOP_STORY_FILE, `${rest}\n### Verdicts\n\n${lines}`);
}

/** A reviewer's serious finding. */
export function reject(call, finding = 'It fails on empty input') {
  appendFileSync(call.env.STORYLOOP_STORY_FILE, `\n- [ ] [Review][Patch] ${finding}\n`);
  call.setStatus('in-progress');
}

/**
 * By default each call does its honest work and exits. `on(pattern, act)` replaces that for calls whose label
 * matches (the latest rule wins), and `hold(pattern)` hands the next such call to the test, still running.
 */
export async function startPuppet(address) {
  const calls = [];
  const errors = [];
  const rules = [];
  const sockets = new Set();
  const matches = (pattern, { label }) => (typeof pattern === 'string' ? label.includes(pattern) : pattern.test(label));

  async function answer(call) {
    calls.push(call);
    const rule =
      rules.find((each) => each.held && matches(each.pattern, call)) ??
      rules.findLast((each) => matches(each.pattern, call));
    if (rule?.held) {
      rules.splice(rules.indexOf(rule), 1);
      return rule.held(call);
    }
    try {
      await (rule ? rule.act(call) : call.work());
      call.exit();
    } catch (error) {
      errors.push(error);
      call.exit(1);
    }
  }

  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    createInterface({ input: socket })
      .on('error', () => {})
      .once('line', (line) => answer(describeCall(JSON.parse(line), socket)));
  });
  await once(server.listen(address), 'listening');
  return {
    calls,
    errors,
    labels: () => calls.map(({ label }) => label),
    on: (pattern, act) => void rules.push({ pattern, act }),
    hold: (pattern) => new Promise((held) => rules.push({ pattern, held })),
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
