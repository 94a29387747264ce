// The names of the language that have no record, and why. It is consulted only once a name has been found nowhere else.
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';

export type TopicKind = 'command' | 'function' | 'option' | 'property';

interface Gap extends Partial<Record<TopicKind, string>> {
  /** It completes "X is not supported: ...". */
  readonly reason: string;
  readonly instead?: string;
}

const GAPS: readonly Gap[] = [
  {
    reason: 'it works on cubes in the SQL dictionary of an Oracle database',
    instead: 'Use DEFINE, MAINTAIN, MODEL and PROPERTY on the objects themselves.',
    command:
      'ADD_CUBE_MODEL ADD_DIMENSION_MEMBER ADD_MODEL_DIMENSION CREATE_LOGICAL_MODEL REMOVE_CUBE_MODEL ' +
      'REMOVE_DIMENSION_MEMBER REMOVE_MODEL_DIMENSION SET_INCLUDED_MODEL SET_PROPERTY UPDATE_ATTRIBUTE_VALUE ' +
      'UPDATE_DIMENSION_MEMBER',
    function: 'OBJORG',
  },
  {
    reason: 'it belongs to the SQL interface of an Oracle database',
    instead: 'IMPORT ... FROM SQL reads a query, and EXPORT writes a table.',
    command: 'FETCH SQL',
    function: 'CHARTOROWID LIMITMAPINFO ROWIDTOCHAR ROWIDTONCHAR SQLFETCH',
    option: 'MAXFETCH SQLBLOCKMAX SQLCODE SQLERRM SQLMESSAGES',
    property: '$LOOP_AGGMAP $LOOP_DENSE $LOOP_TYPE $LOOP_VAR',
  },
  {
    reason: 'variables are not partitioned',
    function: 'PARTITION PARTITIONCHECK',
  },
  {
    reason: 'a workspace has one writer at a time',
    command: 'ACQUIRE RELEASE RESYNC REVERT',
  },
  {
    reason: 'there are no database users, roles or permits',
    instead: "Protect a workspace with its file's permissions.",
    command: 'PERMIT PERMITRESET',
    function: 'OBSCURE SYS_CONTEXT',
    option: 'PERMITERROR PERMITREADERROR ROLE',
  },
  {
    reason: "Oracle's EIF files are neither read nor written",
    instead: 'Move data as CSV, xlsx or Parquet.',
    option: 'EIFBYTES EIFEXTENSIONPATH EIFNAMES EIFSHORTNAMES EIFTYPES EIFUPDBYTES EIFVERSION',
  },
  {
    reason: "it depends on Oracle's character sets, collations or internal formats",
    function: 'HEXTORAW NA2 NLS_CHARSET_ID NLS_CHARSET_NAME ORA_HASH RAWTOHEX VALSPERPAGE',
  },
  {
    reason: 'there are no timestamp, time zone or interval types',
    function:
      'DBTIMEZONE FROM_TZ NUMTODSINTERVAL NUMTOYMINTERVAL SESSIONTIMEZONE TO_DSINTERVAL TO_TIMESTAMP TO_TIMESTAMP_TZ TO_YMINTERVAL TZ_OFFSET',
  },
  {
    reason: 'there are no language dimensions',
    option: 'LOCK_LANGUAGE_DIMS SESSION_NLS_LANGUAGE STATIC_SESSION_LANGUAGE',
    property: '$DEFAULT_LANGUAGE',
  },
  {
    reason: 'programs are not run as triggers',
    command: 'TRIGGER TRIGGERASSIGN',
    function: 'TRIGGER',
    option: 'USETRIGGERS',
  },
  {
    reason: 'reading a cell never stores it',
    option: 'TRIGGERSTOREOK',
    property: '$STORETRIGGERVAL',
  },
  {
    reason: "Oracle's forecasting engine is not reproduced",
    instead: 'Use FORECAST or SMOOTH.',
    command: 'FCCLOSE FCEXEC FCSET',
    function: 'FCOPEN FCQUERY',
  },
  {
    reason: "it belongs to Oracle's console, editor or logs",
    instead: 'Edit scripts as files, and follow them with PRGTRACE and LOG.',
    command: 'RECAP REEDIT TRACE',
    function: 'GET',
    option: 'TRACEFILEUNIT',
  },
  {
    reason: 'it has not been built',
    function: 'AGGREGATION CHANGEDRELATIONS CHANGEDVALUES',
    option: 'MULTIPATHHIER',
    property: '$GID_DEPTH $GID_LIST $GID_TYPE',
  },
];

export const TOPIC_KINDS: readonly TopicKind[] = ['command', 'function', 'option', 'property'];

export interface Unsupported {
  readonly name: string;
  readonly kind: TopicKind;
  readonly reason: string;
  readonly instead?: string;
}

export function listGaps(): Unsupported[] {
  return GAPS.flatMap(({ reason, instead, ...names }) =>
    TOPIC_KINDS.flatMap((kind) => (names[kind]?.split(' ') ?? []).map((name) => ({ name, kind, reason, instead }))),
  );
}

/** The error for a name that the language has as one of these kinds, and the product does not. */
export function unsupportedError(name: string, kinds: readonly TopicKind[], place: Place): DmlError | undefined {
  const gap = listGaps().find((one) => one.name === name && kinds.includes(one.kind));
  return (
    gap &&
    new DmlError(`${name} is not supported: ${gap.reason}`, { place, fix: gap.instead, errorName: 'UNSUPPORTED' })
  );
}
