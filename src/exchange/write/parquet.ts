// DuckDB writes the file, from typed rows that are left for it in a temporary folder.
import { mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DATE, type DataType, isWhole, LONGINTEGER, SHORTDECIMAL } from '../../cube/types.ts';
import { usingFile } from '../../errors/replace-file.ts';
import type { Helper } from '../helper.ts';
import { isoText } from '../table.ts';
import { outerType, type Table, writeBuffered } from './table.ts';
import { exactText, writeLines } from './text.ts';

const BLOCK_BYTES = 1 << 20;
/** No cell has more digits than this before its scale is applied. */
const CELL_DIGITS = 16;

function sqlType(type: DataType): string {
  const { kind, scale, precision = CELL_DIGITS } = type;
  if (kind === 'date') return type === DATE ? 'DATE' : 'TIMESTAMP';
  if (kind !== 'number') return kind === 'boolean' ? 'BOOLEAN' : 'VARCHAR';
  if (scale === undefined) return type === SHORTDECIMAL ? 'FLOAT' : 'DOUBLE';
  if (isWhole(type)) return type === LONGINTEGER ? 'BIGINT' : 'INTEGER';
  return scale < 0
    ? `DECIMAL(${Math.min(precision - scale, 38)}, 0)`
    : `DECIMAL(${Math.max(precision, scale)}, ${scale})`;
}

export function writeParquet(descriptor: number, table: Table, helper: Helper, doing: string): void {
  const folder = mkdtempSync(join(tmpdir(), 'prorata-'));
  const [from, to] = [join(folder, 'rows.csv'), join(folder, 'rows.parquet')];
  const text = (value: string): string => `"${value.replaceAll('"', '""')}"`;
  const spelling = { blank: '', text, name: text, number: exactText, date: isoText, truth: String };
  try {
    usingFile(openSync(from, 'w'), (rows) => writeBuffered(rows, (write) => writeLines(table, spelling, ',', write)));
    const columns = table.columns.map((column) => ({ header: column.header, type: sqlType(outerType(column)) }));
    helper.run({ kind: 'write parquet', from, to, columns }, doing, () => {});
    usingFile(openSync(to, 'r'), (file) => {
      const block = Buffer.allocUnsafe(BLOCK_BYTES);
      for (let length = readSync(file, block); length > 0; length = readSync(file, block)) {
        writeFileSync(descriptor, block.subarray(0, length));
      }
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
