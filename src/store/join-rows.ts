import { taskHash } from '../benchmarks/task-hash.js';
import { groupBy } from '../collections.js';
import { InputError } from '../errors.js';
import type { ImagePin } from '../images/provider.js';
import { taskAndModel } from './format.js';
import type { RunFolder } from './run-folder.js';
import type { Results } from './writable-folder.js';

// Shards that differ in these did not do the same job.
const DECIDING_OPTIONS = ['timeout', 'memory', 'cpus', 'disk_limit', 'network', 'platform'];

/** What is claimed, in words; what all claims of it must agree on; and the rows behind it. An error claims nothing. */
type Claim<Value> = [subject: string, essence: unknown, value: Value];

/** The rows of several folders as one folder's, or an InputError that names the first conflict. */
export function joinRows(folders: RunFolder[]): Required<Omit<Results, 'shortcuts'>> & { pins: ImagePin[] } {
  agreed(folders, ({ info }) => [
    ['the dataset', info.dataset.sha256, null],
    ...DECIDING_OPTIONS.map((name): Claim<null> => [`--${name.replace('_', '-')}`, info.options[name] ?? null, null]),
  ]);
  const tasks = agreed(folders, (folder) =>
    [...folder.tasks()].map(([id, task]) => [`task ${id}`, taskHash(task), task]),
  );
  const pins = agreed(folders, (folder) =>
    [...folder.pins()].map(([name, pin]) => [`image ${name}`, pin.identity, pin]),
  );
  const validation = agreed(folders, (folder) =>
    folder
      .validation()
      .map((row) => [`the validation of ${row.instance_id}`, row.status === 'error' ? undefined : row.status, row]),
  );
  agreed(folders, (folder) =>
    [...groupBy(folder.predictions(), taskAndModel)].map(([key, rows]) => [
      `the patches of ${key}`,
      rows.map(({ patch_sha256 }) => patch_sha256),
      null,
    ]),
  );
  const results = agreed(folders, (folder) => {
    const predictions = groupBy(folder.predictions(), taskAndModel);
    return [...groupBy(folder.labels(), taskAndModel)].map(([key, labels]) => [
      `the labels of ${key}`,
      labels.some(({ outcome, resolved }) => outcome === 'error' || resolved === null)
        ? undefined
        : labels.map((row) => [row.resolved, row.label]),
      { labels, predictions: predictions.get(key) ?? [] },
    ]);
  });
  const labels = results.flatMap((result) => result.labels);
  return { tasks, pins, validation, labels, predictions: results.flatMap((result) => result.predictions) };
}

function agreed<Value>(folders: RunFolder[], claimsOf: (folder: RunFolder) => Claim<Value>[]): Value[] {
  const held = new Map<string, { dir: string; essence: string | undefined; value: Value }>();
  for (const folder of folders) {
    for (const [subject, claimed, value] of claimsOf(folder)) {
      const essence = claimed === undefined ? undefined : JSON.stringify(claimed);
      const earlier = held.get(subject);
      if (earlier?.essence === undefined) held.set(subject, { dir: folder.dir, essence, value });
      else if (essence !== undefined && essence !== earlier.essence) {
        throw new InputError(
          `${earlier.dir} and ${folder.dir} conflict: they differ in ${subject}. Nothing was merged.`,
        );
      }
    }
  }
  return [...held.values()].map(({ value }) => value);
}
