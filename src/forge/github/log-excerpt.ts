// A job's log is mostly setup and cleanup. What matters is the step that failed: its first errors, and its end.

export interface LogExcerpt {
  /** Takes a line that has no colours or secrets left. */
  add(line: string): void;
  text(): string;
}

interface Line {
  number: number;
  text: string;
}

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;
const STEP_START = /^(##\[group\]Run |Post job cleanup\.|Cleaning up orphan processes)/;
const ERROR_LINE =
  /\b(FAIL|FAILED|FAILURE|ERROR|ERR!|Traceback|panicked)(?!\w)|(Error|Exception)\b|\b(error|panic|fatal)(\[\w+\]| \w+\d)?:|^\s*(\d+:\d+\s+error|not ok|[✗✕✖×●]|\d+\) )|##\[error\]/;
/** Tests that pass often have "Error" in their names. */
const PASSING = /^\s*(ok|PASS|[✓✔√]|--- PASS|=== RUN)|\b(PASSED|ok)\s*(\[ *\d+%\])?$/;
const LONGEST_LINE = 500;
const LINES_BEFORE = 2;
const LINES_AFTER = 12;
/** Characters, for the errors of a step and again for its end. */
const ROOM = 4000;
const MOST_STEPS = 3;

/** In bounded memory. If no step is marked as failed, as when a runner is lost, the last one is taken. */
export function startLogExcerpt(): LogExcerpt {
  const failed: Step[] = [];
  let step = startStep();
  let lastOfJob = step;
  return {
    add(line: string): void {
      const text = line.replace(TIMESTAMP, '').slice(0, LONGEST_LINE);
      if (STEP_START.test(text)) {
        step = startStep();
        if (text.startsWith('##[group]')) lastOfJob = step;
      }
      if (text.startsWith('##[error]') && failed.at(-1) !== step)
        failed[Math.min(failed.length, MOST_STEPS - 1)] = step;
      if (text.trim() !== '' && text !== '##[endgroup]') step.add(text);
    },
    text: () => (failed.length > 0 ? failed : [lastOfJob]).map((each) => each.text()).join('\n\n'),
  };
}

type Step = LogExcerpt;

function startStep(): Step {
  const kept: Line[] = [];
  const tail: Line[] = [];
  let [count, keptSize, tailSize, keepUntil] = [0, 0, 0, 0];
  const keep = (line: Line): void => {
    if (line.number <= (kept.at(-1)?.number ?? -1)) return;
    kept.push(line);
    keptSize += line.text.length + 1;
  };
  return {
    add(text: string): void {
      const line = { number: count++, text };
      if (keptSize < ROOM && ERROR_LINE.test(text) && !PASSING.test(text)) {
        tail.slice(-LINES_BEFORE).forEach(keep);
        keepUntil = line.number + LINES_AFTER;
      }
      // The first line names the step's command.
      if (keptSize < ROOM && line.number <= keepUntil) keep(line);
      tail.push(line);
      tailSize += text.length + 1;
      while (tailSize > ROOM) tailSize -= (tail.shift()?.text.length ?? 0) + 1;
    },
    text(): string {
      const lines = [...kept.filter(({ number }) => number < (tail[0]?.number ?? 0)), ...tail];
      return lines
        .map(({ number, text }, index) => {
          const gap = number - (lines[index - 1]?.number ?? -1) - 1;
          return `${gap > 0 ? `[${gap} lines left out]\n` : ''}${text.replace(/^##\[group\]/, '')}`;
        })
        .join('\n');
    },
  };
}
