import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { helpTopics } from '../dist/index.js';
import { blocksOf, Page, usersFolder } from './examples.ts';
import { newEngine } from './transcript.ts';

const read = (file) => readFileSync(file, 'utf8').replaceAll('\r', '');
const filesIn = (folder) => readdirSync(folder).map((name) => `${folder}/${name}`);

// The reference is written from the records, whose examples run below.
const pages = ['README.md', ...filesIn('docs')].filter((file) => /(?<!reference)\.md$/.test(file) && existsSync(file));

test.each(pages.filter((page) => blocksOf(read(page)).length > 0))('the examples of %s', (page) => {
  new Page().check(page, read(page));
});

test.each(filesIn('dml').filter((file) => file.endsWith('.dml')))('%s runs as its heading says', (script) => {
  const commands = read(script).match(/(?<=^" {3})(?:prorata|cp) .*/gm) ?? [`prorata run ${script}`];
  new Page().check(script, `\`\`\`sh run\n${commands.join('\n')}\n\`\`\``);
});

const FOR_THE_REPL = ['BROWSE', 'EDIT', 'HISTORY'];
const topics = helpTopics().filter(({ name, example }) => example && !FOR_THE_REPL.includes(name));

test.each(topics)('the example of the $kind $name runs on dml/shop.dml', ({ example }) => {
  const engine = newEngine({ directory: usersFolder() });
  engine.runFile('dml/shop.dml');
  for (const [, name] of example.matchAll(/^DEFINE (\S+)/gm)) {
    if (engine.evaluate('EXISTS(own)', { own: name }).values[0]) engine.run(`RENAME ${name} old.${name}`);
  }
  expect(() => engine.run(example)).not.toThrow();
});

test.each([
  ['wrong output', '```dml\nSHOW 1\n```\n```output\n2\n```'],
  ['an error', '```dml\nSHOW nothing\n```'],
  ['no error where one is promised', '```dml fails\nSHOW 1\n```'],
  ['a block that does not say that it continues', '```dml\nDEFINE x INTEGER\n```\n```dml\nSHOW x\n```'],
  ['no language', '```\nSHOW 1\n```'],
])('a page with %s is caught', (_, markdown) => {
  expect(() => new Page().check('page', markdown)).toThrow('page:');
});
