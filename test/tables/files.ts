import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { newEngine, scratchFolder } from '../transcript.ts';

/** An engine in a folder that holds these files, after `dml` has run. */
export function engineWith(files, dml = '', options = {}) {
  const directory = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  const notices = [];
  const engine = newEngine({ directory, onNotice: (line) => notices.push(line), ...options });
  engine.run(dml);
  return { engine, notices, directory };
}

/** The cells that are not NA, by their keys joined with |. */
export function cellsOf(engine, expression) {
  const { dimensions, values } = engine.evaluate(expression);
  const keysOf = (index) => {
    let rest = index;
    return dimensions.map(({ values: names }) => {
      const name = names[rest % names.length];
      rest = Math.floor(rest / names.length);
      return name;
    });
  };
  return Object.fromEntries(
    values.flatMap((value, index) => (value === null ? [] : [[keysOf(index).join('|'), value]])),
  );
}

const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** A cell is a number, a text, null, or `{ xml }` for all that follows its address. Style 1 is a date. */
export function sheetXml(rows, after = '') {
  const cell = (value, address) => {
    if (value === null) return '';
    if (typeof value === 'object') return `<c r="${address}" ${value.xml}</c>`;
    return typeof value === 'number'
      ? `<c r="${address}"><v>${value}</v></c>`
      : `<c r="${address}" t="inlineStr"><is><t>${value}</t></is></c>`;
  };
  const body = rows.map(
    (row, at) =>
      `<row r="${at + 1}">${row.map((value, column) => cell(value, `${String.fromCharCode(65 + column)}${at + 1}`)).join('')}</row>`,
  );
  return `<worksheet><sheetData>${body.join('')}</sheetData>${after}</worksheet>`;
}

/** Style 2 has `format`. */
export function workbook(sheets, properties = '', format = '0') {
  const each = (write) => Object.keys(sheets).map(write).join('');
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="${RELATIONS}"><workbookPr ${properties}/><sheets>${each((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="s${at}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${each((_, at) => `<Relationship Id="s${at}" Type="${RELATIONS}/worksheet" Target="worksheets/s${at}.xml"/>`)}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="${format}"/></numFmts>
      <cellStyleXfs><xf numFmtId="0"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(Object.values(sheets).map((xml, at) => [`xl/worksheets/s${at}.xml`, xml])),
  };
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))));
}
