import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as library from '../src/index.js';

// Released names: this list may grow, and never shrink.
const NAMES = `Fault InputError audit buildImages compare diff doctor exportRun importLogs init listImages merge mine
  planRun planValidation pruneImages pullImages readRun report run shell show validate`.split(/\s+/);

test('the library exports exactly what its page lists', () => {
  const page = readFileSync(new URL('../docs/library.md', import.meta.url), 'utf8');
  expect(Object.keys(library).sort()).toEqual(NAMES);
  expect(NAMES.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test.each([
  ['run', { dataset: 'demo', gold: true, dryRun: true }, 'Call planRun'],
  ['validate', { dataset: 'demo', dryRun: true }, 'Call planValidation'],
  ['planRun', { dataset: 'demo', predictions: 'preds.json' }, 'predictions must be a list'],
  ['planRun', { dataset: 'demo', gold: true, env: ['A=b'] }, 'env must be an object'],
  ['planRun', { dataset: 'demo', gold: true, memory: '4g' }, 'memory must be a number'],
  ['audit', { dataset: 'demo', ids: 'a' }, 'ids must be a list'],
  ['compare', { labels: 'l.csv', scores: ['s.csv'], scale: ['0..1'] }, 'scale must be a list of pairs'],
])('%s refuses %j, which is spelt as on the command line', async (name, options, message) => {
  await expect(library[name](options)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});
