#!/usr/bin/env node
// Reading and compiling code is most of what a short command costs. So a command that has a bundle of its own loads
// only that, and V8 is handed the bytecode from the build. It compiles as usual if that came from another Node.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { readFileSync }: typeof import('node:fs') = require('node:fs');
const { Script }: typeof import('node:vm') = require('node:vm');

/** Set by the build. */
declare const BUNDLE_OF: Record<string, string>;

const [command = '--help'] = process.argv.slice(2);
// Inference runs an agent, and so needs the whole engine.
const hasOwnBundle = Object.hasOwn(BUNDLE_OF, command) && !process.argv.includes('--infer');
const filename = require.resolve(`./cli-${hasOwnBundle ? BUNDLE_OF[command] : 'all'}.cjs`);
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readFileSync(`${filename}.v8`) });
script.runInThisContext()(require, import.meta.url);
