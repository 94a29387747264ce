import type { Family } from '../records.ts';
import { EXPORT } from './export.ts';
import { IMPORT } from './import.ts';

export const tableFamily: Family = { title: 'Tables in and out', commands: [IMPORT, EXPORT] };
