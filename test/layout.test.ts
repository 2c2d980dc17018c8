import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { expect, test } from 'vitest';

const SRC = new URL('../src/', import.meta.url);

/** What each file imports, types and lazy imports included: packages by name, and files by their path in src. */
const imports = new Map(
  readdirSync(SRC, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => path.replaceAll(sep, '/'))
    .map((file) => [file, importsOf(file)]),
);

test('no file of src imports itself, directly or through others', () => {
  expect(imports.get('runtime/connect.ts')).toEqual(expect.arrayContaining(['errors.ts', 'runtime/docker/connect.ts']));
  expect(cyclesIn(imports)).toEqual([]);
});

test('no folder of src imports itself through others', () => {
  const graph = new Map();
  for (const [file, names] of imports) {
    const [own, ...others] = [file, ...names.filter((name) => name.endsWith('.ts'))].map((path) => path.split('/')[0]);
    graph.set(own, new Set([...(graph.get(own) ?? []), ...others.filter((other) => other !== own)]));
  }
  expect(graph.get('run')).toContain('store');
  expect(cyclesIn(graph)).toEqual([]);
});

test('a cycle is named by its files', () => {
  const graph = new Map(Object.entries({ a: ['b', 'd'], b: ['c', 'd'], c: ['b'], d: [] }));
  expect(cyclesIn(graph)).toEqual(['b > c > b']);
});

test('only runtime/docker imports dockerode', () => {
  const users = [...imports].filter(([, names]) => names.some((name) => name.split('/')[0] === 'dockerode'));
  expect(users.length).toBeGreaterThan(0);
  expect(users.map(([file]) => file).filter((file) => !file.startsWith('runtime/docker/'))).toEqual([]);
});

function importsOf(file) {
  const source = readFileSync(new URL(file, SRC), 'utf8');
  return [...source.matchAll(/(?:\bfrom |\bimport\(\s*|^import )'([^'\n]+)'/gm)].map(([, name]) =>
    name.startsWith('.') ? posix.join(posix.dirname(file), name).replace(/\.js$/, '.ts') : name,
  );
}

function cyclesIn(graph) {
  const cycles = [];
  const seen = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of graph.get(file) ?? []) visit(next, [...trail, file]);
  };
  for (const file of graph.keys()) visit(file, []);
  return cycles;
}
