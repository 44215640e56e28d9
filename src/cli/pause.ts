import { steer } from './steer.ts';

export default function pause(options: { json?: boolean }): Promise<void> {
  return steer(options, () => ({
    request: { type: 'paused' },
    said: 'Paused. Attempts that are running will finish, and no more will start.',
  }));
}
