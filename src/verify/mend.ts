import type { TaskPlan } from '../core/run-plan.ts';

/** The task that `run --mend` puts before all others. Its work must pass every check, even those that failed before. */
export const MEND_TASK: TaskPlan = { key: 'mend', kind: 'run', title: 'Make the checks pass', flow: 'mend', needs: [] };
