// A server for the tests, in a process of its own, since the engine blocks the one that it runs in. It is PGlite,
// unless TEST_POSTGRES_PORT names a real one. It prints its port, and that of a relay that hangs up mid-result.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const HOST = '127.0.0.1';
const RELAYED_BYTES = 500_000;

async function startPglite() {
  const { PGlite } = await import('@electric-sql/pglite');
  const { PGLiteSocketServer } = await import('@electric-sql/pglite-socket');
  const server = new PGLiteSocketServer({ db: await PGlite.create(), host: HOST, port: 0, maxConnections: 10 });
  await server.start();
  return server.getServerConn().split(':')[1];
}

const port = Number(process.env.TEST_POSTGRES_PORT ?? (await startPglite()));
const relay = createServer((client) => {
  const server = connect(port, HOST);
  const hangUp = () => {
    client.destroy();
    server.destroy();
  };
  for (const socket of [client, server]) socket.on('error', hangUp).on('close', hangUp);
  client.pipe(server);
  server.on('data', (bytes) => (server.bytesRead > RELAYED_BYTES ? hangUp() : client.write(bytes)));
});
await once(relay.listen(0, HOST), 'listening');
console.log(JSON.stringify({ port, relayPort: relay.address().port }));
process.stdin.resume().on('end', () => process.exit());
