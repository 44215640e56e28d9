import { oneLine } from '../text/plain.ts';
import { fieldIndent, ownLines, readBlocks } from './deferred-blocks.ts';
import { type DeferredEntry, readDeferredWork } from './deferred-entries.ts';
import { closeRaw, decodeRaw, encodeRaw, insertLines, openRaw } from './lines.ts';

// A sweep leaves its question for a person in the entry itself, where it outlives the run and can be answered.

/** The question that an entry ends with, while the `answer:` line below it is empty. */
export function openQuestion({ text }: DeferredEntry): string | undefined {
  const [question = '', answer = ''] = text.split('\n').slice(-2);
  return answer.trim() === 'answer:' ? /^\s*question: (.*)/.exec(question)?.[1] : undefined;
}

/** The entries, each with any answer that was typed on the next line without an indent, and so lies outside it. */
export function readWithAnswers(bytes: Buffer): DeferredEntry[] {
  const blocks = new Map(readBlocks(openRaw(bytes).lines).map((block) => [block.start + 1, block]));
  return readDeferredWork(bytes).map((entry) => {
    const next = blocks.get(entry.line + entry.text.split('\n').length);
    const answer = next?.kind === 'text' && openQuestion(entry) ? decodeRaw(ownLines(next).join('\n')) : '';
    return /\p{L}/u.test(answer) ? { ...entry, text: `${entry.text} ${answer}` } : entry;
  });
}

/** Ends each of these entries with its question, in place of one that has no answer. Every other byte is kept. */
export function withQuestions(bytes: Buffer, questions: Map<string, string>): Buffer {
  let raw = openRaw(bytes);
  const blocks = new Map(readBlocks(raw.lines).map((block) => [block.start + 1, block]));
  // From the bottom up, so that the entries still to come stay where they were found.
  for (const entry of readDeferredWork(bytes).reverse()) {
    const [question, block] = [questions.get(entry.id), blocks.get(entry.line)];
    if (question === undefined || !block) continue;
    const indent = fieldIndent(block);
    const line = encodeRaw(`${indent}question: ${oneLine(question)}`);
    const end = block.start + ownLines(block).length;
    if (openQuestion(entry) === undefined) raw = insertLines(raw, end, [line, `${indent}answer:`]);
    else raw.lines[end - 2] = line;
  }
  return closeRaw(raw);
}
