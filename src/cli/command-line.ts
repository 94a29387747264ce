import { isatty } from 'node:tty';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { check, printable, type StarterOptions, starterScript, type Value } from '../index.ts';
import { type BatchOptions, reporting, runBatch } from './batch.ts';
import type { runInteractively } from './interactive.ts';
import { Streams } from './streams.ts';

export * as library from '../index.ts';

const USAGE_ERROR = 2;
const WRITE_HELP = 'attach the workspace for writing, and create it if it is missing; UPDATE saves it';

function setting(text: string, earlier: [string, Value][] = []): [string, Value][] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write NAME=VALUE.');
  // A leading zero marks a code, such as 0010, which must stay as it is.
  const isNumber = /^[+-]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i.test(value);
  return [...earlier, [name, isNumber ? Number(value) : value]];
}

function threadCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 256)
    throw new InvalidArgumentError('Give a whole number from 1 to 256.');
  return Number(text);
}

function megabytes(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number of megabytes.');
  return Number(text);
}

function lineCount(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

/** Does what the arguments say, and sets the exit status. */
export async function main(args: readonly string[], interact: typeof runInteractively): Promise<void> {
  const program = new Command('prorata')
    .description('An in-memory multidimensional planning engine that speaks OLAP DML.')
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(printable(message)) })
    .option('-V, --version', 'print the version')
    .on('option:version', () => {
      runBatch({}, (engine) => engine.run('SHOW EVERSION'));
      process.exit();
    })
    .argument('[workspace]', 'a workspace file to attach first, read-only')
    .option('--write', WRITE_HELP)
    .action(async (workspace: string | undefined, { write }: BatchOptions, command: Command) => {
      if (workspace !== undefined && !/\.aw$/i.test(workspace)) {
        command.error(
          `error: '${workspace}' is neither a command nor a .aw file; to run a script, write prorata run SCRIPT`,
        );
      }
      if (write && workspace === undefined) command.error('error: --write needs a workspace file');
      if (isatty(0) && isatty(1)) process.exitCode = await interact(workspace, write);
      else runBatch({ workspace, write }, (engine) => engine.runFile(0));
    });

  program
    .command('run')
    .description('run scripts, stopping at the first error that no TRAP takes')
    .argument('[script...]', 'DML files, run in order; - is standard input')
    .option('-e, --execute <dml>', 'statements to run, after any scripts', (dml, earlier: string[] = []) => [
      ...earlier,
      dml,
    ])
    .option('-w, --workspace <file>', 'a workspace file to attach first, read-only')
    .option('--write', WRITE_HELP)
    .option(
      '--set <name=value>',
      'a variable that the script can read: a number if it looks like one, else text',
      setting,
    )
    .option('--threads <n>', 'how many threads to use (default: one for each core)', threadCount)
    .option('--memory <MB>', "the most that cells may take (default: 85% of the machine's)", megabytes)
    .option('--timing', 'print the time of each top-level statement on standard error')
    .action((scripts: string[], options: BatchOptions & { execute?: string[] }, command: Command) => {
      const { execute = [] } = options;
      if (scripts.length + execute.length === 0) command.error('error: give a script, or statements with -e');
      if (options.write && options.workspace === undefined) command.error('error: --write needs -w FILE.aw');
      runBatch(options, (engine) => {
        for (const script of scripts) engine.runFile(script === '-' ? 0 : script);
        for (const dml of execute) engine.run(dml, undefined, '-e');
      });
    });

  program
    .command('check')
    .description('list every syntax error in scripts, without running them')
    .argument('<script...>', 'DML files, in the order in which they would run')
    .option('-w, --workspace <file>', 'a workspace file whose programs the scripts may call')
    .action((scripts: string[], options: { workspace?: string }) => {
      const [mistakes, streams] = [check(scripts, options), new Streams()];
      for (const mistake of mistakes) streams.warn(mistake.describe());
      process.exitCode = mistakes.length > 0 ? 1 : 0;
    });

  program
    .command('init')
    .description('print a script that defines, imports, aggregates and reports a table')
    .argument('<data>', 'a CSV or xlsx file')
    .option('--sheet <name>', 'the sheet that holds the table (default: the longest)')
    .option('--skip <n>', 'the number of lines above the header', lineCount)
    .option('--delimiter <character>', 'what separates the fields')
    .option('--encoding <name>', 'the character set, such as windows-1250')
    .action((data: string, options: StarterOptions) => {
      const streams = new Streams();
      reporting(streams, () => streams.print(starterScript(data, options)));
    });

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_ERROR;
  }
}
