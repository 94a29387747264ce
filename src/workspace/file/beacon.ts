// A process in another container cannot be looked up by its number. On Linux the writer therefore also listens on a
// socket inside its lock. Nothing is ever sent: the kernel takes connections for as long as the process lives, however
// busy it is, and refuses them from the moment that it ends.
import { closeSync, openSync } from 'node:fs';
import { lazyLibrary } from '../../errors/library.ts';

const net = lazyLibrary<typeof import('node:net')>('node:net');
const childProcess = lazyLibrary<typeof import('node:child_process')>('node:child_process');

/** Returns what puts it out. A file system with no sockets gets no beacon. */
export function lightBeacon(folder: string, name: string): () => void {
  if (process.platform !== 'linux') return () => {};
  const descriptor = openSync(folder, 'r');
  const server = net().createServer((connection) => connection.destroy());
  // A socket's path has room for about 100 bytes, which the folder's own may exceed.
  const path = `/proc/self/fd/${descriptor}/${name}`;
  server
    .on('error', () => {})
    .listen({ path, exclusive: true, writableAll: true })
    .unref();
  return () => {
    server.close();
    closeSync(descriptor);
  };
}

const PROBE = `require('net').connect(process.argv[1])
  .on('connect', () => process.exit())
  .on('error', ({ code }) => console.log(code))`;

/** Connecting is asynchronous, so a child process does it. */
export function probeBeacon(folder: string, name: string): 'alive' | 'gone' | 'unknown' {
  const settings = { cwd: folder, encoding: 'utf8', timeout: 10_000 } as const;
  const { status, stdout } = childProcess().spawnSync(process.execPath, ['-e', PROBE, `./${name}`], settings);
  if (status !== 0) return 'unknown';
  return stdout === '' || stdout.startsWith('EAGAIN')
    ? 'alive'
    : stdout.startsWith('ECONNREFUSED')
      ? 'gone'
      : 'unknown';
}
