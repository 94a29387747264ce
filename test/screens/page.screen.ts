// The exported page in Chromium, which is found on the path.
import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { newEngine, scratchFolder } from '../transcript.ts';

const PATIENCE_MS = 200_000;
let browser: Browser;

beforeAll(async () => {
  const executablePath = execSync('command -v chromium', { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'], timeout: PATIENCE_MS });
}, PATIENCE_MS);
afterAll(() => browser?.close(), PATIENCE_MS);

/** The page draws before it has loaded, and again within each event, so nothing here needs to wait. */
async function exported(setUp, expressions, width = 1100) {
  const directory = scratchFolder();
  newEngine({ directory }).run(`${setUp}\nEXPORT ${expressions} TO FILE 'page.html'`);
  const url = pathToFileURL(join(directory, 'page.html')).href;
  const page = await browser.newPage({ viewport: { width, height: 800 }, offline: true });
  page.setDefaultTimeout(PATIENCE_MS);
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
  page.on('request', (request) => request.url() !== url && trouble.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(trouble).toEqual([]);
  }, PATIENCE_MS);
  await page.goto(url);
  return {
    page,
    rows: () =>
      page.$$eval('tr', (rows) => rows.map(({ cells }) => Array.from(cells, (cell) => cell.textContent).join('|'))),
    chartName: () => page.locator('canvas').getAttribute('aria-label'),
    /** How many pixels have the colour of the first series. */
    ink: () =>
      page.$eval('canvas', (canvas) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xffeb6325).length;
      }),
  };
}

test('folds its hierarchies, turns pages, pivots, and charts the row that is clicked', async () => {
  const { page, rows, chartName, ink } = await exported('SAMPLE; LIMIT month TO FIRST 2', 'sales');
  expect((await rows()).slice(0, 2)).toEqual([
    'PRODUCT|▾TOTAL|▾SURREY|GUILDFORD|REDHILL|WEYBRIDGE|▾SUSSEX|BRIGHTON|WORTHING|EASTBOURNE',
    '▾TOTAL|20,204|9,489|3,545|2,894|3,050|10,715|3,253|3,826|3,636',
  ]);
  for (const name of ['SURREY', 'SUSSEX', 'FRUIT', 'VEGETABLES']) await page.getByRole('button', { name }).click();
  expect(await rows()).toEqual([
    'PRODUCT|▾TOTAL|▸SURREY|▸SUSSEX',
    '▾TOTAL|20,204|9,489|10,715',
    '▸FRUIT|10,414|4,716|5,698',
    '▸VEGETABLES|9,790|4,773|5,017',
  ]);
  await page.getByRole('cell', { name: '4,716' }).click();
  expect(await chartName()).toBe('Chart: SALES, FRUIT by STORE');
  expect(await ink()).toBeGreaterThan(10_000);
  await page.getByRole('combobox', { name: 'MONTH', exact: true }).selectOption('FEB03');
  expect((await rows())[1]).toBe('▾TOTAL|NA|NA|NA');
  expect(await ink()).toBe(0);
  await page.getByRole('combobox', { name: 'Columns' }).selectOption('MONTH');
  expect((await rows()).slice(0, 2)).toEqual(['PRODUCT|JAN03|FEB03', '▾TOTAL|20,204|NA']);
  await page.getByRole('combobox', { name: 'Columns' }).selectOption('(none)');
  expect((await rows()).slice(0, 2)).toEqual(['PRODUCT|SALES', '▾TOTAL|NA']);
});

test("shows users' text as text and numbers as SHOW does, also on a phone", async () => {
  const markup = '</script><!--<img src=x onerror=alert(1)>&amp; and then a long way further';
  const { page, rows } = await exported(
    `DEFINE p DIMENSION TEXT; MAINTAIN p ADD '${markup}' '緑茶'
    DEFINE note TEXT <p>; note = p; DEFINE cost NUMBER(15, 2) <p>; cost(p 1) = -1234567890123.45
    PARENS = YES; NASPELL = '<b>none'`,
    "HEADING '</title><i>' cost note",
    390,
  );
  expect(await rows()).toEqual([
    'P|</title><i>|NOTE',
    `${markup}|(1,234,567,890,123.45)|${markup}`,
    '緑茶|<b>none|緑茶',
  ]);
  expect(await page.title()).toBe('</title><i>, NOTE');
  expect(await page.locator('img, b, i').count()).toBe(0);
  expect((await page.locator('td').first().boundingBox()).x).toBeLessThan(390 / 2 + 20);
});

test('draws a long table a part at a time', async () => {
  const { page } = await exported('DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 300', `n${' n + 1'.repeat(99)}`);
  expect(await page.locator('tbody tr').count()).toBe(200);
  await page.locator('#more button').dispatchEvent('click');
  expect(await page.locator('tbody tr').count()).toBe(300);
  expect(await page.locator('#more button').count()).toBe(0);
});
