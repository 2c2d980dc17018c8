import type { TestStatus } from '../parsers/parser.js';
import type { Reading } from './benchmark.js';

export function statusOf(reading: Reading | undefined, test: string): TestStatus | 'missing' {
  return (reading && Object.hasOwn(reading.tests, test) && reading.tests[test]) || 'missing';
}
