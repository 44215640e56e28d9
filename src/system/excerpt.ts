export interface Excerpt {
  /** Takes more text, and returns the part of it that belongs to the head. */
  add(text: string): string;
  /** What follows the head: the tail, after a note if anything was left out. */
  rest(): string;
}

/** The first and last characters of a text of any length, in bounded memory. */
export function startExcerpt(headSize: number, tailSize: number): Excerpt {
  let room = headSize;
  let tail = '';
  let pastHead = 0;
  return {
    add(text: string): string {
      const head = text.slice(0, room);
      room -= head.length;
      pastHead += text.length - head.length;
      tail += text.slice(head.length);
      if (tail.length > 2 * tailSize) tail = tail.slice(-tailSize);
      return head;
    },
    rest(): string {
      const note = pastHead > tailSize ? `\n[${pastHead - tailSize} characters left out]\n` : '';
      return note + tail.slice(-tailSize);
    },
  };
}
