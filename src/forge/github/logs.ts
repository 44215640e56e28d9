import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import { formatBytes } from '../../limits.ts';
import { mask } from '../../secrets/secrets.ts';
import { startExcerpt } from '../../system/excerpt.ts';
import { readLines } from '../../system/lines.ts';
import { plain } from '../../text/plain.ts';
import type { Check } from '../forge.ts';
import { ForgeError, unlessRefused } from '../result.ts';
import { startLogExcerpt } from './log-excerpt.ts';
import type { Api } from './repositories.ts';

const MOST_LOG_BYTES = 256 * 1024 * 1024;
const MOST_ANNOTATIONS = 50;
const [HEAD_SIZE, TAIL_SIZE] = [8000, 4000];

export async function readLog(api: Api, { source }: Check, secrets: string[]): Promise<string> {
  // A log expires, and a job that never started has none. Its check run may still say why.
  const log =
    source.kind === 'job' && (await unlessRefused(readJobLog(api, source.id, secrets), 'not-found', 'forbidden'));
  if (log) return log;
  const report = source.kind === 'summary' ? source.text : await unlessRefused(readReport(api, source.id), 'forbidden');
  const excerpt = startExcerpt(HEAD_SIZE, TAIL_SIZE);
  return excerpt.add(mask(plain(report ?? ''), secrets)) + excerpt.rest();
}

async function readJobLog({ client, repo }: Api, job_id: number, secrets: string[]): Promise<string> {
  const { data } = await client.request('GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs', {
    ...repo,
    job_id,
    request: { parseSuccessResponseBody: false },
  });
  const stream = Readable.fromWeb(data as ReadableStream);
  const excerpt = startLogExcerpt();
  const flush = readLines(stream, secrets, (lines) => {
    // A progress bar redraws its line. The mask is applied again because a colour code may have split a secret.
    for (const line of lines) excerpt.add(mask(plain(line.trimEnd().split('\r').at(-1) ?? ''), secrets));
  });
  let bytes = 0;
  stream.on('data', (chunk: string) => {
    bytes += Buffer.byteLength(chunk);
    if (bytes > MOST_LOG_BYTES) stream.destroy();
  });
  try {
    await finished(stream);
  } catch {
    if (bytes > MOST_LOG_BYTES) return `${excerpt.text()}\n[The log goes on past ${formatBytes(MOST_LOG_BYTES)}.]`;
    throw new ForgeError({ kind: 'unreachable', message: 'The download of the log broke off.' });
  }
  flush();
  return excerpt.text();
}

async function readReport({ client, repo }: Api, check_run_id: number): Promise<string> {
  const query = { ...repo, check_run_id };
  const { output } = (await client.request('GET /repos/{owner}/{repo}/check-runs/{check_run_id}', query)).data;
  const annotations = await client.request('GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations', {
    ...query,
    per_page: 100,
  });
  const notes = annotations.data
    .toSorted((a, b) => Number(b.annotation_level === 'failure') - Number(a.annotation_level === 'failure'))
    .slice(0, MOST_ANNOTATIONS)
    .map(({ path, start_line, annotation_level, message }) => `${path}:${start_line}: ${annotation_level}: ${message}`);
  return [output.title, notes.join('\n'), output.summary, output.text].filter(Boolean).join('\n\n');
}
