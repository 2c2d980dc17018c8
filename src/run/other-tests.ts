import { matchPredictions } from '../benchmarks/match.js';
import { benchmarkOf } from '../benchmarks/registry.js';
import type { Task } from '../benchmarks/task.js';
import { groupBy } from '../collections.js';
import { InputError } from '../errors.js';
import { readExtraTests, type ExtraTests } from '../input/extra-tests.js';
import { parsePatch } from '../patch/parse.js';
import { renderFile } from '../patch/render.js';
import { loadRecipes, recipeFor } from '../recipes/load.js';
import type { Session } from './session.js';

export interface OtherTestsOptions {
  /** Runs the repo's whole suite for passing patches and for gold. */
  wider?: boolean;
  /** A table of test patches of the user's own, to run for passing patches and for gold. */
  extraTests?: string;
}

/** A task's variants that run tests beyond its lists. */
export interface Variants {
  wider?: Task;
  extra: Task[];
}

/** Works out each task's variants before anything runs, so that one that cannot be had is bad input. */
export async function variantsOf(
  session: Session,
  { wider, extraTests }: OtherTestsOptions,
): Promise<Map<Task, Variants>> {
  if (!wider && extraTests === undefined) return new Map();
  const { dataset, tasks, options } = session;
  const recipes = options.recipes === undefined ? [] : await loadRecipes(options.recipes);
  const given = extraTests === undefined ? [] : await readExtraTests(extraTests);
  const extras = groupBy(matchPredictions(dataset, given), ({ instance_id }) => instance_id);
  const variant = (task: Task, testPatch?: string): Task => {
    const made = benchmarkOf(task).withOtherTests?.(task, { testPatch, recipe: recipeFor(recipes, task) });
    if (made) return made;
    const remedy = benchmarkOf(task).withOtherTests ? ' Give its repo a recipe with test_all.' : '';
    throw new InputError(
      `assay cannot tell how to run other tests than the listed ones for ${task.instance_id}.${remedy}`,
    );
  };
  return new Map(
    tasks.map((task) => {
      const extra = (extras.get(task.instance_id) ?? []).map((tests) => variant(task, repaired(tests)));
      return [task, { wider: wider ? variant(task) : undefined, extra }];
    }),
  );
}

function repaired(tests: ExtraTests): string {
  const files = parsePatch(tests.test_patch);
  if (files.length === 0) throw new InputError('the test_patch holds no diff', tests);
  return files.map(renderFile).join('');
}
