import type { TestStatus } from './parser.js';

const BEST_FIRST: TestStatus[] = ['passed', 'xfail', 'skipped', 'failed', 'error'];

export function worst(a: TestStatus | undefined, b: TestStatus): TestStatus {
  return a && BEST_FIRST.indexOf(a) > BEST_FIRST.indexOf(b) ? a : b;
}

export function isFailure(status: TestStatus | 'missing' | undefined): boolean {
  return status === 'failed' || status === 'error';
}
