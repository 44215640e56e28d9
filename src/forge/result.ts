/** The token, the rules of the repository or the machine's settings must change before another try can succeed. */
export interface Refusal {
  kind: 'refused';
  code:
    | 'bad-token'
    | 'forbidden'
    | 'not-found'
    /** The branch has nothing that the base lacks, so there can be no pull request yet. */
    | 'no-commits'
    | 'invalid'
    | 'certificate'
    | 'proxy'
    /** Of a push: the server turned the commits down, as it does for a protected branch. */
    | 'rejected'
    /** Of a push: the user's `pre-push` hook failed. */
    | 'hook';
  message: string;
  fix: string;
}

/** The network or the server is down. A write may have been carried out all the same. */
export interface Unreachable {
  kind: 'unreachable';
  message: string;
}

/** Only a refusal needs a person. The other failures are temporary, and every call is safe to repeat. */
export type Failure = Refusal | Unreachable | { kind: 'rate-limited'; message: string; until: number };

export type Result<Value> = { kind: 'ok'; value: Value } | Failure;

/** Carries a failure up to the `Forge` method that returns it. */
export class ForgeError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export function refusal(code: Refusal['code'], message: string, fix: string): Refusal {
  return { kind: 'refused', code, message, fix };
}

/** Undefined if the call is refused with one of these codes. */
export async function unlessRefused<Value>(
  call: Promise<Value>,
  ...codes: Refusal['code'][]
): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    const failure = error instanceof ForgeError ? error.failure : undefined;
    if (failure?.kind === 'refused' && codes.includes(failure.code)) return undefined;
    throw error;
  }
}

/** The value of a call of the forge. A failure is thrown, as a ForgeError. */
export async function unwrap<Value>(call: Promise<Result<Value>>): Promise<Value> {
  const result = await call;
  if (result.kind !== 'ok') throw new ForgeError(result);
  return result.value;
}
