// A user's program, which .ci/steps/20-package.sh compiles and runs against the installed package.
import { check, DmlError, Engine, type Row } from 'prorata';

declare const process: { report: { getReport(): { workers: unknown[] } } };

function expect(fact: boolean, what: string): void {
  if (!fact) throw new Error(`expected ${what}`);
}

const script = 'node_modules/prorata/dml/budget.dml';
expect(check([script]).length === 0, 'no syntax error');
const engine = new Engine({ threads: 2 });
console.log(engine.runFile(script).replace(/\n$/, ''));

engine.run('DEFINE n DIMENSION INTEGER; MAINTAIN n ADD size; DEFINE x INTEGER <n>; x = 2', { size: 2_000_000 });
const cells: Float64Array = engine.array('x * 3').values;
expect(cells[1_999_999] === 6, 'the last cell to be computed');
// The calling thread would do all the work if no worker could start, so the result alone does not show one.
await new Promise((resolve) => setTimeout(resolve, 1000));
expect(process.report.getReport().workers.length > 0, 'a worker thread');

engine.run("DEFINE y INTEGER; IMPORT y FROM SQL 'SELECT 7 AS y'");
engine.run("EXPORT y TO FILE 'y.xlsx'; EXPORT y TO FILE 'y.html'; y = 0; IMPORT y FROM FILE 'y.xlsx'");
engine.defineFunction('pad', { takes: ['text', 'number'], gives: 'text' }, (text, width) => text.padEnd(width, '.'));
const [row]: Row[] = engine.rows({ padded: "pad('a', y)" });
expect(row.padded === 'a......', 'the query, the workbook and the function to agree');

try {
  // @ts-expect-error A function that declares a number cannot give text.
  engine.defineFunction('wrong', { takes: [], gives: 'number' }, () => 'text');
  engine.run('SHOW wrong()');
} catch (error) {
  expect(error instanceof DmlError && error.position?.line === 1, 'a DmlError');
}
engine.close();
