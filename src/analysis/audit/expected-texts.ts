import { captures, type CodeLine } from './patch-lines.js';

/** A piece of text that an added line of the tests expects to see. */
interface ExpectedText {
  text: string;
  line: CodeLine;
  /** An error's or a warning's message, a line of a text that is compared whole, or any other string. */
  role: 'message' | 'block' | 'string';
}

/** The lines of one statement of code, and those of them that lie inside a triple-quoted string. */
interface Statement {
  lines: CodeLine[];
  block: Set<CodeLine>;
}

const ASSERTS = /assert|raises|warns|fnmatch|\bexpect\(|^\s*(?:expected|msg|message)\w* =/i;
const CHECKS_MESSAGE = /(?:raise|warn)s?_?(?:message|regex)|\bmatch=|toThrow|^\s*(?:expected_)?(?:msg|message) =/i;
const COMPARED_NAME = /(?:== |Equal\([^,]*, )(\w+)\)?\s*$/g;
const STARTS_AFRESH = /^\s*(?:def |class |assert|self\.assert)/;
const OPENS_BLOCK = /(?:[=(,] ?|^)[rubf]{0,2}("""|''')(?!.*\1)/;
// In `assert x, "why"` the last string is for whoever reads the failure.
const EXPLAINS_ITSELF = /^\s*assert .*,\s+f?\s*$/;

/** Parts what the tests' added lines expect from the lines that only set the scene. */
export function expectedTexts(tests: CodeLine[]): { expected: ExpectedText[]; inputs: CodeLine[] } {
  const compared = new Set(tests.flatMap(({ code }) => captures(code, COMPARED_NAME)));
  const expected: ExpectedText[] = [];
  const inputs: CodeLine[] = [];
  for (const { lines, block } of statementsOf(tests)) {
    const head = lines[0]?.code ?? '';
    const isCompared = head.includes('==') || compared.has(/^\s*(\w+) = /.exec(head)?.[1] ?? '');
    const asserts = ASSERTS.test(head);
    const role = lines.some(({ code }) => CHECKS_MESSAGE.test(code)) ? 'message' : 'string';
    for (const line of lines.filter(({ sign }) => sign === '+')) {
      if (block.has(line) && isCompared) expected.push({ text: line.at.quote, line, role: 'block' });
      else if (!asserts) inputs.push(line);
      else {
        const explains = lines.length === 1 && EXPLAINS_ITSELF.test(head);
        for (const text of explains ? line.strings.slice(0, -1) : line.strings) expected.push({ text, line, role });
      }
    }
  }
  return { expected, inputs };
}

function statementsOf(lines: CodeLine[]): Statement[] {
  const statements: Statement[] = [];
  let open: Statement | undefined;
  let depth = 0;
  let closer: string | undefined;
  for (const line of lines) {
    const { code, at } = line;
    const last = open?.lines.at(-1)?.at;
    const follows = last?.file === at.file && last.line + 1 === at.line;
    if (!open || !follows || (!closer && STARTS_AFRESH.test(code))) {
      [open, depth, closer] = [{ lines: [], block: new Set() }, 0, undefined];
      statements.push(open);
    }
    open.lines.push(line);
    if (closer && !at.quote.includes(closer)) {
      open.block.add(line);
      continue;
    }
    closer = closer ? undefined : OPENS_BLOCK.exec(at.quote)?.[1];
    depth += code.split(/[([{]/).length - code.split(/[)\]}]/).length;
    if (depth <= 0 && !closer && !code.endsWith('\\')) open = undefined;
  }
  return statements;
}
