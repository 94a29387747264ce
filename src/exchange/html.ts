// A grid as one page that needs no other file and may load none.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { PageData } from './html-page/data.ts';

const STYLE = `
body { font: 14px/1.4 system-ui, sans-serif; color: #1f2937; background: #fff; margin: 1.5em }
h1 { font-size: 1.4em; margin: 0 0 .6em; overflow-wrap: anywhere }
#choices { display: flex; flex-wrap: wrap; gap: .5em 1.5em; margin-bottom: 1em }
label span { color: #6b7280; margin-right: .5em }
select { font: inherit; max-width: 20em }
#table { overflow: auto; max-height: 60vh; width: fit-content; max-width: 100%; border: 1px solid #d1d5db }
table { border-spacing: 0; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; text-align: right; white-space: pre; font-weight: normal; background: #fff; border-bottom: 1px solid #e5e7eb }
thead { position: sticky; top: 0; z-index: 1 }
thead th { background: #f3f4f6 }
th[colspan]:not([colspan="1"]) { text-align: center; border-left: 1px solid #d1d5db }
th[scope=row], .corner { text-align: left; position: sticky; left: 0; max-width: 35vw; overflow: hidden; text-overflow: ellipsis }
.text { text-align: left }
.total, .total > * { font-weight: 600 }
.na, .corner, #hint { color: #6b7280 }
tbody tr:hover > * { background: #f9fafb }
tbody tr.charted > * { background: #eff6ff }
th button { border: 0; background: none; font: inherit; cursor: pointer; width: 1.3em; padding: 0 }
figure { position: relative; height: 20em; max-width: 70em; margin: 1em 0 }
@media print { #table { max-height: none } #hint { display: none } }
`;

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function allowed(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

export function htmlPage(title: string, data: PageData): string {
  const script = readFileSync(new URL('./page.js', import.meta.url), 'utf8');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(STYLE)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
<h1>${escaped(title)}</h1>
<noscript>This page draws its table with JavaScript. Save it, and open it in a browser.</noscript>
<div id="choices"></div>
<div id="table"></div>
<p id="more"></p>
<p id="hint" hidden>Click a row to chart it.</p>
<figure><canvas id="chart" role="img"></canvas></figure>
<script id="data" type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}
