import { checkoutInputs } from '../launch/checkout-inputs.ts';
import { prepareUndo, type UndoFlags } from '../launch/undo.ts';
import { outliveTerminal } from './control-run.ts';
import { type RunOptions, start } from './run.ts';

export default async function undo(story: string, options: UndoFlags & RunOptions): Promise<number> {
  outliveTerminal();
  const ready = await prepareUndo(process.cwd(), story, options);
  return start(ready, options, undefined, await checkoutInputs(ready, []));
}
