/**
 * Takes the clock and chance out of a realm, so that a script makes the same calls when it is run again.
 * Its text is evaluated inside the realm, so it can use nothing from outside itself.
 */
export function removeClockAndChance(): void {
  const refuse = (what: string) => (): never => {
    throw new Error(`${what} is not available in a script, which must do the same when it is resumed. Use --args.`);
  };
  Math.random = refuse('Math.random()');
  Date.now = refuse('Date.now()');
  globalThis.Date = new Proxy(Date, {
    apply: refuse('Date()'),
    construct: (target, given, derived) =>
      given.length > 0 ? Reflect.construct(target, given, derived) : refuse('new Date()')(),
  });
  Date.prototype.constructor = Date;

  // With no argument, these two format the present moment.
  const formats = Intl.DateTimeFormat.prototype;
  const bindFormat = Object.getOwnPropertyDescriptor(formats, 'format')?.get;
  const { formatToParts } = formats;
  const given = (date?: Date | number): Date | number => date ?? refuse('The present time')();
  Object.defineProperty(formats, 'format', {
    get() {
      return (date?: Date | number): string => bindFormat?.call(this)(given(date));
    },
  });
  formats.formatToParts = function (date): Intl.DateTimeFormatPart[] {
    return formatToParts.call(this, given(date));
  };

  for (const name of ['Temporal', 'WeakRef', 'FinalizationRegistry', 'SharedArrayBuffer', 'Atomics', 'WebAssembly']) {
    Reflect.deleteProperty(globalThis, name);
  }
}
