// The writer's lock is a folder beside the file, holding an empty file whose name says which process owns it. The
// folder is put in place by a rename, which fails while it holds anything, so exactly one contender wins. A lock never
// expires: it is cleared only when its process is known to be gone, and by that process's name, so that clearing it
// cannot remove a successor's.

import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { DmlError } from '../../errors/dml-error.ts';
import { ifPossible, sleep } from '../../errors/system.ts';
import { lightBeacon, probeBeacon } from './beacon.ts';

const DRAFT = '.saving';
const DRAFT_ENDING = /\.saving$/;
const BEACON = '.socket';
const RETRY_MS = 50;
/** Each try fails only if somebody else has taken the lock and let it go meanwhile. */
const MAX_TRIES = 100;

/** How long to wait for a lock, and what lets the user stop the wait. */
export interface Patience {
  readonly seconds: number;
  poll(): void;
}

interface Owner {
  readonly user: string;
  readonly host: string;
  readonly pid: string;
  /** On Linux, these tell a process from a later one with its number, and from one in another container. */
  readonly started: string;
  readonly boot: string;
  readonly namespace: string;
  /** Tells one lock from every other. */
  readonly nonce: string;
}

/** The state and the start time of a Linux process. */
function processFacts(pid: string): { state: string; started: string } | undefined {
  const stat = ifPossible(() => fs.readFileSync(`/proc/${pid}/stat`, 'latin1'));
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields && { state: fields[0], started: fields[19] };
}

function thisProcess(): Owner {
  const plain = (text = ''): string => text.replace(/[^\w.-]/g, '').slice(0, 64);
  return {
    user: plain(ifPossible(() => userInfo().username)),
    host: plain(hostname()),
    pid: String(process.pid),
    started: plain(processFacts('self')?.started),
    boot: plain(ifPossible(() => fs.readFileSync('/proc/sys/kernel/random/boot_id', 'latin1'))),
    namespace: plain(ifPossible(() => fs.readlinkSync('/proc/self/ns/pid'))),
    nonce: randomUUID().slice(0, 8),
  };
}

function nameOf({ user, host, pid, started, boot, namespace, nonce }: Owner): string {
  return [user, host, pid, started, boot, namespace, nonce].join('+');
}

function ownerOf(name: string): Owner | undefined {
  const [user, host, pid, started, boot, namespace, nonce] = name.replace(DRAFT_ENDING, '').split('+');
  return nonce && /^[1-9]\d*$/.test(pid) ? { user, host, pid, started, boot, namespace, nonce } : undefined;
}

function fateOf(owner: Owner, us: Owner, folder: string): 'alive' | 'gone' | 'unknown' {
  if (owner.boot !== us.boot) return owner.host === us.host && owner.boot && us.boot ? 'gone' : 'unknown';
  if (!us.boot && owner.host !== us.host) return 'unknown';
  if (owner.namespace !== us.namespace) return probeBeacon(folder, owner.nonce + BEACON);
  try {
    process.kill(Number(owner.pid), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return 'gone';
  }
  const facts = processFacts(owner.pid);
  return facts && (facts.state === 'Z' || facts.started !== owner.started) ? 'gone' : 'alive';
}

/** A program that never closes its engine still leaves no lock behind. */
const held = new Set<WriterLock>();

function releaseAll(): void {
  for (const lock of held) lock.release();
}

export class WriterLock {
  private readonly folder: string;
  private readonly us = thisProcess();
  private readonly token: string;
  private putOut: (() => void) | undefined;

  /** Takes the lock, or says who has it. `name` is what messages call the file. */
  constructor(
    path: string,
    private readonly name: string,
    patience: Patience | undefined,
  ) {
    this.folder = `${path}.lock`;
    this.token = nameOf(this.us);
    const deadline = performance.now() + (patience?.seconds ?? 0) * 1000;
    for (let refusal = this.take(); refusal; refusal = this.take()) {
      if (performance.now() >= deadline) throw refusal;
      patience?.poll();
      sleep(RETRY_MS);
    }
    if (held.size === 0) process.on('exit', releaseAll);
    held.add(this);
  }

  /** Where to write the next version of the file. Whoever clears the lock after a kill clears that too. */
  draftPath(): string {
    const refusal = fs.existsSync(join(this.folder, this.token)) ? undefined : this.take();
    if (refusal) throw refusal;
    return join(this.folder, this.token + DRAFT);
  }

  release(): void {
    held.delete(this);
    if (held.size === 0) process.off('exit', releaseAll);
    ifPossible(() => fs.unlinkSync(join(this.folder, this.us.nonce + BEACON)));
    this.dropBeacon();
    ifPossible(() => fs.unlinkSync(join(this.folder, this.token)));
    ifPossible(() => fs.rmdirSync(this.folder));
  }

  private dropBeacon(): void {
    this.putOut?.();
    this.putOut = undefined;
  }

  private take(): DmlError | undefined {
    for (let tries = 1; ; tries++) {
      const refusal = this.clearDead();
      if (refusal) return refusal;
      const ready = fs.mkdtempSync(`${this.folder}-`);
      try {
        // Whoever may replace the workspace may clear its lock.
        ifPossible(() => fs.chmodSync(ready, fs.statSync(dirname(ready)).mode));
        fs.writeFileSync(join(ready, this.token), '');
        this.dropBeacon();
        this.putOut = ifPossible(() => lightBeacon(ready, this.us.nonce + BEACON));
        fs.renameSync(ready, this.folder);
        return undefined;
      } catch (error) {
        this.dropBeacon();
        fs.rmSync(ready, { recursive: true });
        const lostRace = /^(ENOTEMPTY|EEXIST|EPERM)$/.test((error as NodeJS.ErrnoException).code ?? '');
        if (!lostRace || tries === MAX_TRIES) throw error;
      }
    }
  }

  private clearDead(): DmlError | undefined {
    for (const entry of ifPossible(() => fs.readdirSync(this.folder)) ?? []) {
      if (entry.endsWith(BEACON)) continue;
      const owner = ownerOf(entry);
      const fate = owner ? fateOf(owner, this.us, this.folder) : 'unknown';
      if (owner && fate === 'gone') {
        // The name of the owner goes last, so that a kill just now leaves nothing that has none.
        const token = nameOf(owner);
        for (const name of [token + DRAFT, owner.nonce + BEACON, token])
          fs.rmSync(join(this.folder, name), { force: true });
        break;
      }
      const holder = owner ? `${owner.user} (process ${owner.pid} on ${owner.host})` : 'an unknown program';
      const fix =
        fate === 'alive'
          ? 'Attach it read-only, or wait with AW ATTACH ... RW WAIT.'
          : `That cannot be seen from here. If it has ended, remove the folder ${this.folder}.`;
      return new DmlError(`${this.name} is locked: ${holder} has it attached for writing`, {
        fix,
        errorName: 'LOCKED',
      });
    }
    ifPossible(() => fs.rmdirSync(this.folder));
    return undefined;
  }
}
