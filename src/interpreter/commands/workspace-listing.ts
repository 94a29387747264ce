import type { Named } from '../../cube/named.ts';
import { oneLine, printable } from '../../errors/printable.ts';
import { Definition } from '../../workspace/definition.ts';
import { wordsIn } from '../functions/obj.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { isHidden, visibleDefinition } from './definition-text.ts';

const KIND_WIDTH = 11;

function objectList(objects: readonly Named[]): string[] {
  const width = objects.reduce((most, { name }) => Math.max(most, name.length), 'NAME'.length) + 2;
  const row = (name: string, kind: string, text: string): string => name.padEnd(width) + kind.padEnd(KIND_WIDTH) + text;
  return [
    row('NAME', 'TYPE', 'DESCRIPTION'),
    ...objects.map(({ name, kind, description }) => row(name, kind.toUpperCase(), oneLine(description ?? ''))),
  ];
}

function listing({ catalog }: Session): string[] {
  const [workspace] = catalog.workspaces;
  const objects = [...workspace.objects.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  const uses = new Map<Named, string[]>();
  const users = new Map<string, string[]>(objects.map(({ name }) => [name, []]));
  for (const object of objects.filter((one) => one instanceof Definition && !isHidden(one))) {
    const names = [...wordsIn(catalog, object, false)].filter((word) => catalog.find(word)).sort();
    uses.set(object, names);
    for (const name of names) users.get(name)?.push(object.name);
  }
  const namesUnder = (title: string, names: readonly string[] | undefined): string[] =>
    names ? [`     ${title}:`, `         ${names.join(' ') || 'NONE'}`] : [];
  const groups = [...new Set(objects.map(({ kind }) => kind))].sort().map((kind) => {
    return [kind.toUpperCase(), objects.filter((object) => object.kind === kind)] as const;
  });
  return [
    `${workspace.name} contains:`,
    ...groups.map(([kind, { length }]) => `${String(length).padStart(5)} ${kind}${length > 1 ? 'S' : ''}`),
    '',
    ...objectList(objects),
    ...groups.flatMap(([kind, own]) => [
      '',
      `Description of ${kind}S`,
      ...own.flatMap((object) => [
        '',
        printable(visibleDefinition(object, false)),
        ...namesUnder('Referenced By', users.get(object.name)),
        ...namesUnder('References To', uses.get(object)),
      ]),
    ]),
  ];
}

export const AWDESCRIBE: Command = {
  name: 'AWDESCRIBE',
  signature: 'AWDESCRIBE',
  help: 'Describes the current workspace: a count of its objects, a list of them, and each definition with the programs, models, formulas and aggmaps whose text names it.',
  lacks: 'the dates, and the division into pages',
  parse: () => (session) => {
    for (const line of listing(session)) session.print(line.trimEnd());
  },
};
