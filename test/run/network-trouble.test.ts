import { join } from 'node:path';
import { expect, test } from 'vitest';
import { networkTroubleIn } from '../../src/run/network-trouble.js';
import { scratch } from '../support/scratch.js';

const troubleIn = async (lines, limits) =>
  (await networkTroubleIn(join(scratch({ log: lines.join('\n') }), 'log'), limits)).network_trouble;
const retry = (left, address) => `Retrying (total=${left}) <Connection at ${address}>: Name or service not known`;

test('lines that differ only in their numbers are one trouble', async () => {
  expect(await troubleIn(['ok', retry(4, '0x7fab12'), retry(10, '0x5c')])).toEqual([retry(0, '0')]);
});

test("a test's quoted assertion is none, but the error that it raises is", async () => {
  const source = '>       assert "CERTIFICATE_VERIFY_FAILED" in info';
  expect(await troubleIn([source, source.replace('>', ' ')])).toBeUndefined();
  expect(await troubleIn([source, 'E   OSError: Network is unreachable'])).toHaveLength(1);
});

test('with --network none it is no trouble', async () => {
  expect(await troubleIn([retry(1, '0x1')], { network: 'none' })).toBeUndefined();
});
