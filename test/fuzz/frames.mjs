// Takes a workspace file apart, and puts it together again with true checksums, so that only its contents are wrong.
import { crc32 } from 'node:zlib';
import { Packr } from 'msgpackr';

const codec = new Packr({ useRecords: false, variableMapSize: true, int64AsType: 'number' });
const SIGNATURE_BYTES = 19;

/** The header, and then the value of each frame. */
export function valuesIn(file) {
  return codec.unpackMultiple(Buffer.from(file.subarray(SIGNATURE_BYTES))).map(([, , value]) => value);
}

function pack(value) {
  if (!(value instanceof Uint8Array)) return Buffer.from(codec.pack(value));
  const lead = Buffer.alloc(5, 0xc6);
  lead.writeUInt32BE(value.length, 1);
  return Buffer.concat([lead, value]);
}

function framed(values) {
  let checksum = 0;
  const frames = values.map(pack).flatMap((packed) => {
    const prefix = Buffer.from([0x93, 0xce, 0, 0, 0, 0, 0xce, 0, 0, 0, 0]);
    checksum = crc32(packed, checksum);
    prefix.writeUInt32BE(packed.length, 2);
    prefix.writeUInt32BE(checksum, 7);
    return [prefix, packed];
  });
  return Buffer.concat(frames);
}

export function fileOf(original, [header, ...values]) {
  const body = framed(values);
  const opening = (bytes) => framed([{ ...header, bytes: BigInt(bytes) }]);
  const length = SIGNATURE_BYTES + opening(0).length + body.length;
  return Buffer.concat([original.subarray(0, SIGNATURE_BYTES), opening(length), body]);
}
