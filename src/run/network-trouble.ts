import { NO_NETWORK } from '../fault-words.js';
import { eachLine } from '../input/lines.js';
import type { Limits } from '../runtime/sandbox.js';
import type { Attempt } from '../verdict/attempt.js';

const MOST_LINES = 100;
const KEPT_CHARACTERS = 300;
// A traceback quotes a test's source, which may expect such words.
const QUOTED_ASSERTION = /^>?\s+assert\b/;
// Addresses, ports and counts differ between two runs that met the same trouble.
const FIGURE = /0x[\da-f]+|\d+/g;

/** The distinct lines of a log that tell of a failed network, in a form that another attempt's can be compared with. */
export async function networkTroubleIn(logPath: string, limits?: Limits): Promise<Pick<Attempt, 'network_trouble'>> {
  if (limits?.network === 'none') return {};
  const lines = new Set<string>();
  await eachLine(logPath, (line) => {
    if (lines.size === MOST_LINES || !NO_NETWORK.test(line) || QUOTED_ASSERTION.test(line)) return;
    lines.add(line.replace(FIGURE, '0').trim().slice(0, KEPT_CHARACTERS));
  });
  return lines.size > 0 ? { network_trouble: [...lines] } : {};
}
