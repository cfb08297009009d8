// Reads the events that a node:test process writes for its runner, from among the test's own standard output.

import { DefaultDeserializer } from "node:v8";

/** A frame is V8's two-byte header, a length of four bytes, and a serialized value, which opens with that header too. */
const MARK = 0xff;
const PREFIX_BYTES = 6;
const MAX_FRAME_BYTES = 256 * 2 ** 20;

export class FrameReader {
  readonly #onEvent: (event: unknown) => void;
  readonly #onText: (bytes: Buffer) => void;
  #chunks: Buffer[] = [];
  #heldBytes = 0;
  #neededBytes = 0;

  constructor(onEvent: (event: unknown) => void, onText: (bytes: Buffer) => void) {
    this.#onEvent = onEvent;
    this.#onText = onText;
  }

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#heldBytes += chunk.length;
    if (this.#heldBytes >= this.#neededBytes) this.#read(false);
  }

  end(): void {
    this.#read(true);
  }

  #read(isLast: boolean): void {
    const bytes = Buffer.concat(this.#chunks);
    let textStart = 0;
    let at = bytes.indexOf(MARK);
    this.#neededBytes = 0;
    while (at >= 0) {
      const size = frameSize(bytes, at);
      if (size !== undefined && at + size > bytes.length && !isLast) {
        this.#neededBytes = size;
        break;
      }
      const event = size === undefined ? undefined : deserialize(bytes.subarray(at + PREFIX_BYTES, at + size));
      if (size !== undefined && event !== undefined) {
        this.#onText(bytes.subarray(textStart, at));
        this.#onEvent(event);
        textStart = at + size;
      }
      at = bytes.indexOf(MARK, Math.max(at + 1, textStart));
    }
    const rest = at < 0 ? bytes.length : at;
    this.#onText(bytes.subarray(textStart, rest));
    this.#chunks = [bytes.subarray(rest)];
    this.#heldBytes = bytes.length - rest;
  }
}

/** None where the bytes are no frame. While too few have come to tell, the number that would. */
function frameSize(bytes: Buffer, at: number): number | undefined {
  if (bytes.length < at + PREFIX_BYTES + 2) return PREFIX_BYTES + 2;
  const length = bytes.readUInt32BE(at + 2);
  const repeatsHeader = bytes.readUInt16BE(at) === bytes.readUInt16BE(at + PREFIX_BYTES);
  return repeatsHeader && length <= MAX_FRAME_BYTES ? PREFIX_BYTES + length : undefined;
}

export function deserialize(bytes: Uint8Array): unknown {
  try {
    const deserializer = new DefaultDeserializer(bytes);
    deserializer.readHeader();
    return deserializer.readValue();
  } catch {
    return undefined;
  }
}
