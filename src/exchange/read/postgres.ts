// On the helper thread: streams the rows of one PostgreSQL query.
import { userInfo } from 'node:os';
import type { FieldDef, QueryArrayConfig } from 'pg';
import { lazyLibrary } from '../../errors/library.ts';
import type { Link, Query } from '../jobs.ts';
import type { Field } from '../table.ts';
import { RowBatcher } from './rows.ts';

const pg = lazyLibrary<typeof import('pg')>('pg');

const CONNECT_SECONDS = 30;
/** A NUMERIC with more digits than a double keeps stays text. */
const SAFE_LENGTH = 15;

export async function scanPostgres(address: string, { text, parameters }: Query, link: Link): Promise<void> {
  const { Client, Query: PgQuery, types, defaults } = pg();
  const { NUMERIC, FLOAT4, FLOAT8, BOOL } = types.builtins;
  defaults.user ??= userInfo().username;
  const client = new Client({
    connectionString: address,
    connectionTimeoutMillis: 1000 * Number(process.env.PGCONNECT_TIMEOUT ?? CONNECT_SECONDS),
    keepAlive: true,
    fallback_application_name: 'prorata',
    // Every value stays as the server spells it: a date that became a Date would shift with the time zone.
    types: { getTypeParser: () => (value: string) => value },
  });
  let batcher: RowBatcher | undefined;
  let [count, amounts, truths] = [0, [] as number[], [] as number[]];
  const begin = (fields: readonly FieldDef[]): RowBatcher => {
    const headers = fields.map(({ name }) => name);
    const request = link.choose(headers);
    const ofType = (columns: number[], ...ids: number[]): number[] =>
      columns.filter((column) => ids.includes(fields[column].dataTypeID));
    [amounts, truths] = [ofType(request.figures, NUMERIC, FLOAT4, FLOAT8), ofType(request.labels, BOOL)];
    return new RowBatcher(headers, {
      sought: [],
      choose: () => request,
      take: (batch) => link.send({ kind: 'batch', batch: { ...batch, rows: undefined } }),
    });
  };
  const take = (values: (string | null)[], fields: readonly FieldDef[]): void => {
    batcher ??= begin(fields);
    const row: Field[] = values.map((value) => value ?? '');
    for (const column of truths) if (values[column]) row[column] = values[column] === 't' ? 'true' : 'false';
    for (const column of amounts) {
      const value = values[column];
      if (value && (value.length <= SAFE_LENGTH || fields[column].dataTypeID !== NUMERIC)) row[column] = Number(value);
    }
    batcher.add(row, ++count);
  };
  const stopped = new Promise<never>((_, reject) => {
    client.on('error', reject);
    link.onCancel = () => reject(new Error('cancelled'));
  });
  const run = async (): Promise<void> => {
    await client.connect();
    await client.query("SET datestyle = 'ISO'");
    // The extended protocol takes one statement only, so the rows are all of one shape.
    const config = { text, values: [...parameters], rowMode: 'array', queryMode: 'extended' };
    const query = new PgQuery(config as QueryArrayConfig);
    const fields = await new Promise<readonly FieldDef[]>((resolve, reject) => {
      query.on('error', reject).on('end', (result) => resolve(result.fields));
      query.on('row', (values, result) => {
        try {
          take(values as never, result?.fields ?? []);
        } catch (error) {
          reject(error);
          client.connection.stream.destroy();
        }
      });
      client.query(query);
    });
    (batcher ?? begin(fields)).flush();
    await client.end();
  };
  try {
    await Promise.race([stopped, run()]);
  } finally {
    client.connection.stream.destroy();
  }
}
