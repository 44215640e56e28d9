#!/usr/bin/env node
import { CommanderError } from 'commander';
import { buildProgram } from './program.ts';
import { reportFailure } from './report.ts';

// A reader that has seen enough, such as `head`, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await buildProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = reportFailure(error, process.argv.includes('--json'));
}
