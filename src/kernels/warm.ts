// What a thread keeps from job to job, so that a statement that runs again finds its loops compiled. Compiled code holds
// on to its arrays, so all of this gives way to the garbage collector.

interface WarmLoop {
  readonly bindings: Readonly<Record<string, unknown>>;
  readonly loop: unknown;
}

interface Warmth {
  /** On a worker, by serial number: each message brings a shared buffer as a new object. */
  readonly buffers: Map<number, ArrayBufferLike>;
  readonly loops: Map<string, WarmLoop[]>;
}

/** The journal has a variable take turns between buffers, and a script has several variables. */
const LOOPS_PER_TEXT = 6;

let kept: WeakRef<Warmth> | undefined;

function warmth(): Warmth {
  if (!kept?.deref()) kept = new WeakRef({ buffers: new Map(), loops: new Map() });
  return kept.deref() as Warmth;
}

/** A weak reference holds until the running script ends, which a forced collection cannot wait for. */
export function coolDown(): void {
  kept?.deref()?.buffers.clear();
  kept?.deref()?.loops.clear();
}

export function knownBuffer(serial: number, buffer: ArrayBufferLike): ArrayBufferLike {
  const { buffers } = warmth();
  if (!buffers.has(serial)) buffers.set(serial, buffer);
  return buffers.get(serial) as ArrayBufferLike;
}

function isSame(a: unknown, b: unknown): boolean {
  if (!(a instanceof Float64Array && b instanceof Float64Array)) return a === b;
  return a.buffer === b.buffer && a.byteOffset === b.byteOffset && a.length === b.length;
}

/** The loop that `make` made before for this key and these bindings, or else a new one. */
export function warmLoop<Loop>(key: string, bindings: WarmLoop['bindings'], make: () => Loop): Loop {
  const { loops } = warmth();
  const earlier = loops.get(key) ?? [];
  const fits = (one: WarmLoop): boolean =>
    Object.keys(bindings).every((name) => isSame(bindings[name], one.bindings[name]));
  const found = earlier.find(fits) ?? { bindings, loop: make() };
  loops.set(key, [found, ...earlier.filter((other) => other !== found)].slice(0, LOOPS_PER_TEXT));
  return found.loop as Loop;
}
