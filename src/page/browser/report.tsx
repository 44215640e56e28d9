import type { ComponentChildren, VNode } from 'preact';
import { checksLine } from '../../report/checks-line.ts';
import type { JudgedCriterion, TaskReport } from '../../report/model.ts';
import { joined } from '../../text/lists.ts';
import { capital } from '../../views/format.ts';
import type { PageTask, TaskDetail } from '../model.ts';
import { taskPath } from '../resources.ts';
import { Diff } from './diff.tsx';
import { Mark } from './parts.tsx';
import { exported, useResource } from './source.ts';
import { Prose, resultText } from './text.tsx';
import type { Tone } from './words.ts';

const VERDICTS: Record<NonNullable<JudgedCriterion['verdict']> | 'none', [Tone, string]> = {
  met: ['done', 'Met'],
  unmet: ['failed', 'Not met'],
  deferred: ['parked', 'Left to a person'],
  none: ['waiting', 'No verdict'],
};

/** What `storyloop report` says of a task, and its whole change. */
export function Report({ task, version }: { task: PageTask; version: string }): VNode {
  const { value, fault } = useResource<TaskDetail>(taskPath(task.key), version);
  if (exported?.withDetails === false) return <p class="empty">The report and the change are left out of this copy.</p>;
  if (!value) return <p class="empty">{fault ?? 'Reading…'}</p>;
  const { report, change } = value;
  return (
    <section class="report" aria-label="Report">
      {fault && <p class="reply failed">{fault}</p>}
      {report && <Findings report={report} />}
      <Part title={task.state === 'done' ? 'The change' : 'The change so far'}>
        {change ? <Diff change={change} /> : <p class="quiet">This run holds no changed files for it.</p>}
      </Part>
    </section>
  );
}

function Findings({ report }: { report: TaskReport }): VNode {
  const { built, criteria, findings, deferred, remarks, checks, howToTry, results = {} } = report;
  const gaps = checks?.gaps ?? [];
  const passed = checks && capital(checksLine(checks, (command) => `\`${command}\``));
  return (
    <>
      {built && (
        <Part title="What was built">
          <Prose text={built} />
        </Part>
      )}
      {report.kind === 'story' && (
        <Part title="Criteria">
          {criteria.length === 0 && <p class="quiet">The run has none on record.</p>}
          <ul class="judged">
            {criteria.map((each, index) => (
              <Criterion key={index} {...each} />
            ))}
          </ul>
        </Part>
      )}
      {findings.length > 0 && (
        <Part title="Found in review">
          <ul class="judged">
            {findings.map(({ text, mended, dispute }, index) => (
              <li key={index}>
                <Mark tone={dispute === undefined ? (mended ? 'done' : 'failed') : 'parked'} />
                <Prose text={text} />
                <span class="quiet">
                  {dispute === undefined
                    ? mended
                      ? 'Mended'
                      : 'Open'
                    : joined(': ', 'Disputed, and not mended', dispute)}
                </span>
              </li>
            ))}
          </ul>
        </Part>
      )}
      <List title="Decided for you" items={report.decisions} />
      <List title="You said" items={report.guidance} />
      <List title="Deferred" items={deferred.map(({ text, forPerson }) => (forPerson ? `For you: ${text}` : text))} />
      <List
        title="Worth a look"
        items={remarks.filter(({ text }) => !gaps.includes(text)).map(({ kind, text }) => `${capital(kind)}: ${text}`)}
      />
      <List title="New dependencies" items={report.dependencies ?? []} />
      {passed && <List title="Checks" items={[passed, ...gaps.map((gap) => `Not covered: ${gap}`)]} />}
      {howToTry && (
        <Part title="Try it">
          <Prose text={howToTry} />
        </Part>
      )}
      {Object.entries(results).map(([step, value]) => (
        <Part key={step} title={`Result of ${step}`}>
          <pre>{resultText(value)}</pre>
        </Part>
      ))}
    </>
  );
}

function Criterion({ criterion, verdict, evidence, judgedAs }: JudgedCriterion): VNode {
  const [tone, word] = VERDICTS[verdict ?? 'none'];
  const proof = joined(': ', judgedAs && `Judged as "${judgedAs}"`, evidence);
  return (
    <li>
      <Mark tone={tone} />
      <Prose text={criterion} />
      <span class="quiet">{word}</span>
      {proof && (
        <div class="evidence">
          <Prose text={proof} />
        </div>
      )}
    </li>
  );
}

function List({ title, items }: { title: string; items: string[] }): VNode | null {
  if (items.length === 0) return null;
  return (
    <Part title={title}>
      <ul class="points">
        {items.map((item, index) => (
          <li key={index}>
            <Prose text={item} />
          </li>
        ))}
      </ul>
    </Part>
  );
}

function Part({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}
