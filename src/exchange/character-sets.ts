import { TextDecoder } from 'node:util';
import { DmlError } from '../errors/dml-error.ts';
import { lazyLibrary } from '../errors/library.ts';

export const DEFAULT_CHARSET = 'AL32UTF8';

const ORACLE_NAMES: Readonly<Record<string, string>> = {
  AL32UTF8: 'utf-8',
  AL16UTF16: 'utf-16be',
  AL16UTF16LE: 'utf-16le',
  US7ASCII: 'ascii',
  JA16SJIS: 'shift_jis',
  JA16EUC: 'euc-jp',
  ZHS16GBK: 'gbk',
};

/** Takes Oracle's name for a character set, or the one that the web uses. */
export function decoderFor(charset: string, fatal = false): TextDecoder {
  const name = charset.toUpperCase();
  const label = ORACLE_NAMES[name] ?? name.replace(/^\w+8MSWIN/, 'windows-').replace(/^\w+8ISO8859P/, 'iso-8859-');
  try {
    return new TextDecoder(label, { fatal });
  } catch (cause) {
    const fix = "Some that are: 'AL32UTF8', 'WE8MSWIN1252', 'WE8ISO8859P15', 'AL16UTF16LE'.";
    throw new DmlError(`'${charset}' is not a known character set`, { fix, cause });
  }
}

/** Some versions of Node read windows-1252 as Latin-1 unless it is streamed. */
export function decodeWhole(decoder: TextDecoder, bytes: Uint8Array): string {
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

/** What turns text into bytes, and refuses a character that the set lacks. */
export function encoderFor(charset: string): (text: string) => Buffer {
  const decoder = decoderFor(charset);
  const { encoding } = decoder;
  if (encoding === 'utf-8' || encoding === 'utf-16le') return (text) => Buffer.from(text, encoding);
  if (encoding === 'utf-16be') return (text) => Buffer.from(text, 'utf-16le').swap16();
  if (!/^(windows|iso-8859)/.test(encoding)) throw new DmlError(`files in ${charset} can be read, but not written`);
  const characters = decodeWhole(
    decoder,
    Uint8Array.from({ length: 256 }, (_, byte) => byte),
  );
  const bytes = new Map(Array.from(characters, (character, byte) => [character, byte]));
  const byteOf = (character: string): number => {
    const byte = bytes.get(character);
    if (byte === undefined) throw new DmlError(`${charset} has no character '${character}'`);
    return byte;
  };
  return (text) => Buffer.from(Array.from(text, byteOf));
}

const jschardet = lazyLibrary<typeof import('jschardet')>('jschardet');

/** By the detector's name, the decoder for each encoding that spreadsheets save in. */
const SAVED_AS: Readonly<Record<string, string>> = {
  ascii: 'ascii',
  'utf-8': 'utf-8',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  'Windows-1252': 'windows-1252',
};

/** The character set that jschardet finds some lines of a file to be in, if any. */
export function charsetOf(bytes: Uint8Array): string | undefined {
  const options = { includeEncodings: Object.keys(SAVED_AS), maxBytes: bytes.length + 1 };
  return SAVED_AS[String(jschardet().chardet.detect(bytes, options).encoding)];
}
