import { type CommandSpec, JSON_OUTPUT } from './spec.ts';

export const WATCHING: CommandSpec[] = [
  {
    usage: 'status [run|story]',
    summary: 'show what landed, what it cost and what needs you',
    options: {
      '-w, --watch': 'follow the run until it ends',
      '--list': 'list the runs of this project',
      ...JSON_OUTPUT,
    },
    examples: ['status', 'status --watch', 'status 2.3', 'status --list', 'status 3 --json'],
    load: () => import('../status.ts'),
  },
  {
    usage: 'wait',
    summary: 'wait for the run to end, and exit as it did',
    options: {
      '--timeout <time>': 'give up after this long, such as 9m, and exit 124',
      '--until-needed': 'exit 4 as soon as something new needs a person',
      ...JSON_OUTPUT,
    },
    examples: ['wait', 'wait --timeout 9m --until-needed'],
    load: () => import('../wait.ts'),
  },
  {
    usage: 'logs [story]',
    summary: "show a story's attempts and gates, or the course of the run",
    options: {
      '-f, --follow': 'go on printing as it happens',
      '--step <step>': 'only this step',
      '--run <run>': 'an earlier run',
      ...JSON_OUTPUT,
    },
    examples: ['logs', 'logs 2.3 --step review', 'logs 2.3 --follow'],
    load: () => import('../logs.ts'),
  },
  {
    usage: 'attach [story]',
    summary: 'look at an agent at work, in its tmux window',
    examples: ['attach', 'attach 2.3'],
    load: () => import('../attach.ts'),
  },
  {
    usage: 'completion <shell>',
    summary: 'print a completion script for bash, zsh or fish',
    options: { '--line <words>': '' },
    examples: ['completion bash >> ~/.bashrc', 'completion fish > ~/.config/fish/completions/storyloop.fish'],
    load: () => import('../completion.ts'),
  },
  {
    usage: 'ui [run]',
    summary: 'watch and steer the run in a browser',
    options: {
      '--port <n>': 'listen on this port of 127.0.0.1 (default: a free one)',
      '--no-open': 'print the address, and open no browser',
      '--export <file>': 'write the page as one file to share',
      '--details': 'put reports, prompts, transcripts, diffs and test output in that file',
      ...JSON_OUTPUT,
    },
    examples: ['ui', 'ui --port 7700 --no-open', 'ui --export sprint.html', 'ui 3 --export run-3.html --details'],
    load: () => import('../ui.ts'),
  },
];
