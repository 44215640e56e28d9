import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Action } from '../actions.ts';
import { send } from './source.ts';

// One gesture acts once, and only on what the person has had time to see.

/** A click sooner than this after a button appeared or moved was aimed at what was there before. */
const SEEN_AFTER_MS = 500;
const SAID_FOR_MS = 10_000;
const SAID = 'storyloop-said';

export interface Asking {
  busy: boolean;
  /** Resolves to whether the run took it. `aside` is added to what the run says. */
  ask(action: Action, aside?: string): Promise<boolean>;
  refusal: VNode;
}

export function useAsking(): Asking {
  const [{ busy = false, refusal = '' }, set] = useState<{ busy?: boolean; refusal?: string }>({});
  const isSending = useRef(false);
  const output = useRef<HTMLOutputElement>(null);
  const ask = async (action: Action, aside = ''): Promise<boolean> => {
    if (isSending.current) return false;
    isSending.current = true;
    set({ busy: true });
    try {
      say(`${await send(action)} ${aside}`.trim());
      set({});
      return true;
    } catch (error) {
      const { message } = error as Error;
      set({ refusal: message });
      // The controls may have gone with what they were for.
      setTimeout(() => output.current?.isConnected || say(message));
      return false;
    } finally {
      isSending.current = false;
    }
  };
  return {
    busy,
    ask,
    refusal: (
      <output ref={output} class="reply failed">
        {refusal}
      </output>
    ),
  };
}

function say(text: string): void {
  dispatchEvent(new CustomEvent(SAID, { detail: text }));
}

/** What came of the last gesture. It floats, so that it moves nothing. */
export function Said(): VNode {
  const [text, setText] = useState('');
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const show = (event: Event): void => {
      setText((event as CustomEvent<string>).detail);
      clearTimeout(timer);
      timer = setTimeout(() => setText(''), SAID_FOR_MS);
    };
    addEventListener(SAID, show);
    return () => removeEventListener(SAID, show);
  }, []);
  return <output class="said">{text}</output>;
}

interface ActionProps {
  onPress(): unknown;
  disabled: boolean;
  primary?: boolean;
  title?: string;
  children: ComponentChildren;
}

/** A button that steers the run. It is never `disabled` for the browser, which would take the focus from it. */
export function ActionButton({ onPress, disabled, primary, title, children }: ActionProps): VNode {
  const button = useRef<HTMLButtonElement>(null);
  const isSeen = useSeen(button);
  useFocusKept(button);
  const click = ({ detail: clicks }: MouseEvent): void => {
    if (disabled || clicks > 1) return;
    // A press by keyboard has `clicks` 0. It is always meant, as the focus stays on its button when the layout moves.
    if (isSeen || clicks === 0) onPress();
    else say('That button had only just come under the pointer, so nothing was done.');
  };
  return (
    <button
      ref={button}
      type="button"
      class={[primary && 'primary', disabled && 'off'].filter(Boolean).join(' ')}
      title={title}
      aria-disabled={disabled || !isSeen}
      onClick={click}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
    >
      {children}
    </button>
  );
}

/** Whether the element has been in its place for a while. Scrolling is the person's own doing, and does not count. */
function useSeen(ref: RefObject<HTMLElement | null>): boolean {
  const [isSeen, setSeen] = useState(false);
  const last = useRef<{ place?: string; timer?: ReturnType<typeof setTimeout> }>({});
  const measure = (): void => {
    const place = `${ref.current?.offsetLeft} ${ref.current?.offsetTop}`;
    if (place === last.current.place) return;
    clearTimeout(last.current.timer);
    last.current = { place, timer: setTimeout(() => setSeen(true), SEEN_AFTER_MS) };
    setSeen(false);
  };
  useLayoutEffect(measure);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  return isSeen;
}

/** When the element goes with the focus in it, the focus moves to a heading nearby, where a second key does no harm. */
export function useFocusKept(ref: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const element = ref.current;
    return () => {
      if (document.activeElement !== element) return;
      setTimeout(() => {
        const [heading] = ['dialog[open] h2', '.attention h2', 'h1'].flatMap(
          (each) => document.querySelector<HTMLElement>(each) ?? [],
        );
        if (document.activeElement === document.body) heading?.focus({ preventScroll: true });
      });
    };
  }, []);
}
