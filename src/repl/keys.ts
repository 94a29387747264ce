// Node's own key parser. Ink's cannot tell Backspace from Delete, nor a paste from typing.
import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';
import { PassThrough } from 'node:stream';

export interface Key {
  /** Such as `up`, `ctrl+a`, `meta+b`, `shift+tab` or `paste`. A character that prints is its own name. */
  readonly name: string;
  /** What it types, if anything. */
  readonly text: string;
}

const ESCAPE_WAIT_MS = 40;

function keyOf(typed: string | undefined, { name, ctrl, meta, shift }: Keypress): Key {
  if (typed && !ctrl && !meta && !/\p{Cc}/u.test(typed)) return { name: typed, text: typed };
  if (name === 'escape') return { name, text: '' };
  return {
    name: `${ctrl ? 'ctrl+' : ''}${meta ? 'meta+' : ''}${shift ? 'shift+' : ''}${name === 'enter' ? 'return' : name}`,
    text: '',
  };
}

/** Returns the function that takes what the terminal sends. */
export function keyReader(press: (key: Key) => void): (data: string) => void {
  const stream = new PassThrough();
  let pasted: string | undefined;
  emitKeypressEvents(stream, { escapeCodeTimeout: ESCAPE_WAIT_MS } as unknown as Interface);
  stream.on('keypress', (typed: string | undefined, keypress: Keypress) => {
    if (keypress.name === 'paste-start') pasted = '';
    else if (pasted === undefined) press(keyOf(typed, keypress));
    else if (keypress.name !== 'paste-end') pasted += typed ?? '';
    else {
      const text = pasted.replace(/\r\n?/g, '\n');
      pasted = undefined;
      press({ name: 'paste', text });
    }
  });
  return (data) => {
    // Lines that arrive together are a paste from a terminal that does not mark one: its tabs ask for no completion.
    const unmarked = pasted === undefined && /[\r\n]./.test(data) && !data.includes('\x1b');
    stream.emit('data', Buffer.from(unmarked ? data.replaceAll('\t', ' ').replaceAll('\r\n', '\r') : data));
  };
}
