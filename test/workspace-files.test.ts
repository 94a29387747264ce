import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { pack, unpackMultiple } from 'msgpackr';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkTranscript, failureOf, newEngine, scratchFolder } from './transcript.ts';

const COMMAND = resolve('dist/prorata.js');
const SLOW = { timeout: 120_000 };
const onUnix = process.platform !== 'win32';
const fixture = (name) => fs.readFileSync(join('test/workspaces', name), 'utf8');

function prorata(cwd, args, input = '') {
  return spawnSync(process.execPath, [COMMAND, ...args], { cwd, input, encoding: 'utf8' });
}

function start(cwd, dml) {
  const child = spawn(process.execPath, [COMMAND, 'run', '-e', dml], { cwd });
  const run = { child, stdout: '', stderr: '', ended: once(child, 'close'), printed: once(child.stdout, 'data') };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (text) => {
      run[stream] += text;
    });
  }
  onTestFinished(() => void child.kill('SIGKILL'));
  return run;
}

/** A folder with shop.aw, in which every cell of `cube` equals `count`. */
function shop(cells = 10) {
  const directory = scratchFolder();
  const engine = newEngine({ directory });
  engine.run(`AW CREATE shop; DEFINE d DIMENSION INTEGER; MAINTAIN d ADD ${cells}; DEFINE e DIMENSION INTEGER
    MAINTAIN e ADD 10; DEFINE cube DECIMAL <d e>; DEFINE count INTEGER; count = 0; cube = 0; UPDATE; AW DETACH shop`);
  return { directory, engine, file: join(directory, 'shop.aw') };
}

function countIn(engine) {
  return Number(engine.run('AW ATTACH shop; ASSERT cube EQ count; COMMAS = NO; SHOW count; AW DETACH shop'));
}

const BUMP = 'count = count + 1; cube = count; UPDATE';

describe('every kind of object', () => {
  const checks = fixture('every-kind-checks.dml');
  const scriptOf = (engine, directory) => {
    engine.run("EXPORT ALL TO FILE 'all.dml'");
    return fs.readFileSync(join(directory, 'all.dml'), 'utf8');
  };

  test('is read from the frozen file of version 1', () => {
    const directory = scratchFolder();
    fs.copyFileSync('test/workspaces/version-1.aw', join(directory, 'old.aw'));
    checkTranscript(`AW ATTACH old\n${checks}`, directory);
  });

  test('is the same after a save', () => {
    const directory = scratchFolder();
    const engine = newEngine({ directory });
    engine.run(`AW CREATE all\n${fixture('every-kind.dml')}\nWHATIF USE 'dearer still'; UPDATE`);
    const before = scriptOf(engine, directory);
    engine.run('AW DETACH all; AW ATTACH all');
    expect(scriptOf(engine, directory)).toBe(before);
    checkTranscript(`AW ATTACH all\n${checks}`, directory);
  });

  test('is rebuilt by EXPORT ALL, whatever the status and the options', () => {
    const directory = scratchFolder();
    const [first, second] = [0, 1].map(() => newEngine({ directory }));
    first.run(`${fixture('every-kind.dml')}\nLIMIT store TO 1; DECIMALS = 0; YRABSTART = 2030; WHATIF USE 'dearer'`);
    const script = scriptOf(first, directory);
    second.run("DATEORDER = 'YMD'; INFILE 'all.dml'");
    expect(scriptOf(second, directory)).toBe(script);
    checkTranscript(`INFILE 'all.dml'\n${checks}`, directory);
  });
});

describe('the file', () => {
  test('is a sequence of plain msgpack values', () => {
    const { file } = shop();
    const [signature, [, , header], [, , catalog]] = unpackMultiple(fs.readFileSync(file));
    expect(signature).toBe('Prorata workspace\n');
    expect([header.version, Number(header.bytes)]).toEqual([1, fs.statSync(file).size]);
    expect(catalog.objects.map(({ name }) => name)).toEqual(['D', 'E', 'CUBE', 'COUNT']);
  });

  test('does not grow with values that have come and gone', () => {
    const { engine, file } = shop(20_000);
    const { size } = fs.statSync(file);
    engine.run(
      'AW ATTACH shop RW; cube = d + e / 100; MAINTAIN d ADD 5000; cube(d 25000) = 7; MAINTAIN d DELETE FIRST 5000',
    );
    engine.run('UPDATE; AW DETACH shop; AW ATTACH shop');
    expect(fs.statSync(file).size).toBe(size);
    engine.run('ASSERT cube EQ (IF d LE 15000 THEN d + 5000 + e / 100 ELSE IF d EQ 20000 THEN 7 ELSE NA)');
  });

  test('holds a what-if as its changed cells, even after a write to all of them', () => {
    const { engine, file } = shop(20_000);
    const { size } = fs.statSync(file);
    engine.run("AW ATTACH shop RW; WHATIF CREATE 'a'; cube = IF d EQ 7 THEN 1 ELSE cube; UPDATE");
    expect(fs.statSync(file).size - size).toBeLessThan(1000);
  });

  test.runIf(onUnix)('keeps its mode, and the link through which it was saved', () => {
    const { engine, file, directory } = shop();
    fs.chmodSync(file, 0o640);
    fs.symlinkSync('shop.aw', join(directory, 'link.aw'));
    engine.run(`AW ATTACH link RW; ${BUMP}`);
    expect(failureOf(newEngine({ directory }), 'AW ATTACH shop RW').message).toContain('is locked');
    engine.run('AW DETACH link');
    expect([countIn(engine), fs.statSync(file).mode & 0o777]).toEqual([1, 0o640]);
  });
});

describe('a bad file', () => {
  const plainly = (value) => Buffer.from(pack(value));

  function frameOf(bytes, checksum) {
    const prefix = Buffer.from('93ce00000000ce00000000', 'hex');
    prefix.writeUInt32BE(bytes.length, 2);
    prefix.writeUInt32BE(checksum, 7);
    return Buffer.concat([prefix, bytes]);
  }

  function refusal({ engine, file, directory }, bytes, mode = 'RW') {
    fs.writeFileSync(file, bytes);
    const { message } = failureOf(engine, `AW ATTACH shop ${mode}`);
    expect(fs.readFileSync(file).equals(bytes)).toBe(true);
    expect(fs.readdirSync(directory)).toEqual(['shop.aw']);
    expect(engine.status.workspace).toBe('SCRATCH');
    return message;
  }

  test('is called damaged whichever byte is wrong, and truncated wherever it is cut', SLOW, () => {
    const place = shop(2);
    place.engine.run(
      "AW ATTACH shop RW; DEFINE t TEXT <d>; t = 'x'; WHATIF CREATE 'a'; count = 1; t(d 1) = 'y'; UPDATE; AW DETACH",
    );
    const good = fs.readFileSync(place.file);
    for (let at = 0; at < good.length; at++) {
      const bytes = Buffer.from(good);
      bytes[at] ^= 1 << (at % 8);
      expect(refusal(place, bytes, 'RO'), `byte ${at}`).toContain('shop.aw is damaged');
      expect(refusal(place, good.subarray(0, at), at % 40 ? 'RO' : 'RW'), `${at} bytes`).toContain(
        'shop.aw is truncated',
      );
    }
    expect(refusal(place, Buffer.concat([good, good]))).toContain('is damaged');
  });

  test('is called damaged when two whole blocks have traded places', () => {
    const place = shop(40_000);
    place.engine.run('AW ATTACH shop RW; cube = d; UPDATE; AW DETACH');
    const good = fs.readFileSync(place.file);
    const [first, length] = [good.indexOf(Buffer.from('93ce00100005', 'hex')), 2 ** 20 + 16];
    const parts = [[0, first], [first + length, first + 2 * length], [first, first + length], [first + 2 * length]];
    expect(refusal(place, Buffer.concat(parts.map((range) => good.subarray(...range))))).toContain('is damaged');
  });

  test.each([
    ['more cells than it has', (frames) => frames.with(1, 1_000_000), 'claims more than it holds'],
    ['more values than a dimension holds', (frames) => frames.with(1, 2e9), 'claims more values'],
    ['an object that it lacks', (frames) => frames.with(0, { ...frames[0], listed: [9] }), 'lacks'],
    [
      'a name that is none',
      (frames) => frames.with(0, { ...frames[0], objects: [{ name: 7 }, {}, {}, {}] }),
      'no name',
    ],
  ])('is called damaged when its checksums hold, but it claims %s', (_, edit, words) => {
    const place = shop();
    const [signature, header, ...rest] = unpackMultiple(fs.readFileSync(place.file));
    let checksum = 0;
    const frames = edit(rest.map(([, , value]) => value)).map((value) => {
      const bytes = plainly(value);
      checksum = crc32(bytes, checksum);
      return frameOf(bytes, checksum);
    });
    const opening = (bytes) => {
      const packed = plainly({ ...header[2], bytes: BigInt(bytes) });
      return Buffer.concat([pack(signature), frameOf(packed, crc32(packed))]);
    };
    const body = Buffer.concat(frames);
    expect(refusal(place, Buffer.concat([opening(opening(0).length + body.length), body]))).toMatch(
      new RegExp(`shop.aw is damaged: .*${words}`),
    );
  });

  test('is called foreign or newer, and no command writes over it or removes it', () => {
    const place = shop();
    const header = pack({ version: 2 });
    const newer = Buffer.concat([fs.readFileSync(place.file).subarray(0, 19), frameOf(header, crc32(header))]);
    for (const [bytes, words] of [
      [newer, 'saved by a newer Prorata'],
      [Buffer.from('store,sales\nLeeds,1\n'), 'is not a Prorata workspace'],
    ]) {
      expect(refusal(place, bytes)).toContain(words);
      for (const verb of ['DELETE', 'TRUNCATE'])
        expect(failureOf(place.engine, `AW ${verb} shop`).message).toContain(words);
      expect(failureOf(place.engine, 'AW CREATE shop').message).toContain('already exists');
      expect(() => place.engine.attach('shop.aw', { write: true })).toThrow(words);
      expect(fs.readFileSync(place.file).equals(bytes)).toBe(true);
    }
  });

  test('that took the place of an attached one is not written over', () => {
    const { engine, file } = shop();
    engine.run('AW ATTACH shop RW');
    fs.writeFileSync(file, 'something else');
    expect(failureOf(engine, BUMP).message).toContain('will not be written over');
    expect(fs.readFileSync(file, 'utf8')).toBe('something else');
    fs.rmSync(file);
    engine.run('UPDATE; AW DETACH shop');
    expect(countIn(engine)).toBe(1);
  });
});

describe('a save', () => {
  test('is whole for every reader, and after a kill at any point', SLOW, async () => {
    const { engine, directory } = shop(30_000);
    let last = 0;
    for (const delay of [0, 3, 7, 13, 29, 47]) {
      const writer = start(directory, `AW ATTACH shop RW\nDO\nSHOW 1\nDOEND\nWHILE YES\nDO\n${BUMP}\nDOEND`);
      await writer.printed;
      for (const until = performance.now() + delay; performance.now() < until || countIn(engine) === last; ) {
        expect(countIn(engine)).toBeGreaterThanOrEqual(last);
      }
      await sleep(delay / 3);
      writer.child.kill('SIGKILL');
      await writer.ended;
      expect(countIn(engine)).toBeGreaterThan(last);
      last = countIn(engine);
    }
    engine.run('AW ATTACH shop RW; AW DETACH shop');
    expect(fs.readdirSync(directory)).toEqual(['shop.aw']);
  });

  test.runIf(onUnix).each([30_000, 450_000])(
    'that runs out of room leaves the last one, and says so (%i rows)',
    SLOW,
    (rows) => {
      const { engine, directory } = shop(rows);
      const command = [process.execPath, COMMAND, 'run', '-w', 'shop.aw', '--write', '-e', BUMP];
      const limited = ['-c', 'trap "" XFSZ; ulimit -f 1000; exec "$@"', 'sh', ...command];
      const { status, stderr } = spawnSync('sh', limited, { cwd: directory, encoding: 'utf8' });
      expect(stderr).toMatch(/cannot save shop.aw: file too large.*as it was last saved/s);
      expect([status, countIn(engine), fs.readdirSync(directory)]).toEqual([1, 0, ['shop.aw']]);
    },
  );
});

describe('writers', () => {
  /** Makes a lock look as if its owner had another start time, or ran in another container. */
  function disguiseOwner(file, field) {
    const token = fs.readdirSync(`${file}.lock`).find((name) => name.includes('+'));
    const other = token
      .split('+')
      .with(field === 'container' ? 5 : 3, '1')
      .join('+');
    fs.renameSync(join(`${file}.lock`, token), join(`${file}.lock`, other));
  }

  test('that race lose no update', SLOW, async () => {
    const { engine, directory } = shop();
    const rounds = `AWWAITTIME = 100\n${`AW ATTACH shop RW WAIT; ${BUMP}; AW DETACH shop\n`.repeat(15)}`;
    const writers = [0, 1, 2].map(() => start(directory, rounds));
    await Promise.all(writers.map(({ ended }) => ended));
    expect(writers.map(({ stderr }) => stderr)).toEqual(['', '', '']);
    expect(countIn(engine)).toBe(45);
  });

  test('are told who holds the lock, however old it is, and are not blocked once that one is dead', SLOW, async () => {
    const { engine, directory, file } = shop();
    const holder = start(directory, 'AW ATTACH shop RW\nSHOW 1\nWHILE YES\ncount = 5');
    await holder.printed;
    for (const name of ['', ...fs.readdirSync(`${file}.lock`)]) fs.utimesSync(join(`${file}.lock`, name), 0, 0);
    for (const dml of ['AW ATTACH shop RW', 'AW DELETE shop', 'AWWAITTIME = 0; AW ATTACH shop RW WAIT']) {
      expect(failureOf(engine, dml).message).toContain(`process ${holder.child.pid} on `);
    }
    expect(countIn(engine)).toBe(0);
    holder.child.kill('SIGKILL');
    await holder.ended;
    engine.run(`AW ATTACH shop RW; ${BUMP}; AW DETACH shop`);
    expect(countIn(engine)).toBe(1);
  });

  test.runIf(process.platform === 'linux')('are not blocked by a later process with the same number', () => {
    const { engine, directory, file } = shop();
    engine.run('AW ATTACH shop RW');
    disguiseOwner(file, 'start time');
    newEngine({ directory }).run('AW ATTACH shop RW');
    expect(failureOf(engine, BUMP).message).toContain('is locked');
  });

  test.runIf(process.platform === 'linux')(
    'in another container hold the lock exactly while they live',
    SLOW,
    async () => {
      const { engine, directory, file } = shop();
      const holder = start(directory, 'AW ATTACH shop RW\nSHOW 1\nWHILE YES\ncount = 5');
      await holder.printed;
      disguiseOwner(file, 'container');
      expect(failureOf(engine, 'AW ATTACH shop RW').fix).toContain('WAIT');
      holder.child.kill('SIGKILL');
      await holder.ended;
      engine.run('AW ATTACH shop RW; AW DETACH shop');
      expect(fs.readdirSync(directory)).toEqual(['shop.aw']);
    },
  );

  test('may start as readers, unless somebody has saved meanwhile', () => {
    const { engine, directory } = shop();
    const other = newEngine({ directory });
    for (const reader of [engine, other]) reader.run('AW ATTACH shop; count = 3; cube = 3');
    engine.run('AW ATTACH shop RW; UPDATE; AW DETACH shop');
    expect(other.run('SHOW AW(CHANGED)')).toBe('yes\n');
    expect(failureOf(other, 'AW ATTACH shop RW').message).toContain('saved by somebody else');
    expect(countIn(engine)).toBe(3);
  });
});

describe('unsaved changes', () => {
  test('are in the status, and looking around makes none', () => {
    const { engine, file } = shop();
    engine.run("AW ATTACH shop RW; WHATIF CREATE 'a'; cube(d 1) = 4");
    expect(engine.status).toEqual({
      ...{ workspace: 'SHOP', file: fs.realpathSync(file), writable: true },
      ...{ changed: true, unsaved: ['SHOP'], whatIf: 'a' },
    });
    engine.run("UPDATE; LIMIT d TO 1; REPORT INWHATIF('BASE' cube); WHATIF USE BASE; WHATIF DIFF 'a'");
    expect(engine.status).toMatchObject({ changed: false, unsaved: [], whatIf: undefined });
    for (const dml of [
      'CONSIDER d; LD Days',
      'MAINTAIN d ADD 1',
      "WHATIF DROP 'a'",
      'RENAME count n',
      'UPDATE; UNDO',
    ]) {
      engine.run(`UPDATE; ${dml}`);
      expect(engine.status.changed, dml).toBe(true);
    }
  });

  test('are named when their workspace is made read-only', () => {
    const notices = [];
    const engine = newEngine({ directory: shop().directory, onNotice: (line) => notices.push(line) });
    engine.run('AW ATTACH shop RW; count = 1; AW ATTACH shop RO');
    expect(notices).toEqual([expect.stringContaining('SHOP were not saved')]);
  });

  test('are named on leaving, but only those to a writable workspace', SLOW, () => {
    const { directory, engine } = shop();
    expect(prorata(directory, ['run', '-w', 'shop.aw', '--write', '-e', 'count = 1'])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('changes to SHOP were not saved'),
    });
    expect(prorata(directory, ['shop.aw'], 'count = 2\nSHOW count')).toMatchObject({ stdout: '2\n', stderr: '' });
    expect(prorata(directory, ['shop.aw'], 'UPDATE')).toMatchObject({ status: 1 });
    expect(countIn(engine)).toBe(0);
  });
});

test('the command line takes any path, creates with --write, and does not save its settings', SLOW, () => {
  const directory = scratchFolder();
  const path = `it's "new"; &x.aw`.replaceAll('"', onUnix ? '"' : '');
  expect(prorata(directory, ['run', '-w', path, '-e', 'SHOW 1']).stderr).toContain('no such file');
  expect(prorata(directory, ['run', '--write', '-e', 'SHOW 1']).status).toBe(2);
  const made = prorata(directory, [
    'run',
    '-w',
    path,
    '--write',
    '--set',
    'n=4',
    '-e',
    'DEFINE m INTEGER; m = n; UPDATE',
  ]);
  expect(made).toMatchObject({ status: 0, stderr: '' });
  expect(prorata(directory, [path], "SHOW m; SHOW EXISTS('n')").stdout).toBe('4\nno\n');
  expect(prorata(directory, ['run', '-w', path, '--set', 'm=9', '-e', 'SHOW m']).stderr).toContain(
    'M is set from outside',
  );
});

test('the nightly example gives the same plan twice, and saves none that fails an ASSERT', SLOW, () => {
  const directory = scratchFolder();
  fs.copyFileSync('workspaces/bakery.aw', join(directory, 'plan.aw'));
  const night = (growth, margin) => {
    const settings = ['--set', `growth=${growth}`, '--set', `least_margin=${margin}`];
    const { status } = prorata(directory, ['run', '-w', 'plan.aw', '--write', ...settings, resolve('dml/nightly.dml')]);
    return [status, newEngine({ directory }).run("AW ATTACH plan; SHOW TOTAL(target(product 'All'))")];
  };
  expect([night(4, 40), night(4, 40), night(9, 60)]).toEqual([0, 0, 1].map((status) => [status, '114,317\n']));
});

test('the what-if example sets three side by side', () => {
  expect(newEngine().runFile('dml/what-ifs.dml')).toMatch(/All +136,800.00 145,341.60 132,963.00 140,350.00/);
});
