// Keeps the start and the end of a stream of output, within a limit.

const HALF_BYTES = 512 * 1024;

export class Capture {
  readonly #head: Buffer[] = [];
  #headBytes = 0;
  readonly #tail: Buffer[] = [];
  #tailBytes = 0;
  #droppedBytes = 0;

  add(bytes: Buffer): void {
    const room = Math.min(HALF_BYTES - this.#headBytes, bytes.length);
    if (room > 0) this.#head.push(Buffer.from(bytes.subarray(0, room)));
    this.#headBytes += room;
    // One piece can be of any size, and a view of it would keep all of it in memory.
    const start = Math.max(room, bytes.length - HALF_BYTES);
    if (start === bytes.length) return;
    this.#tail.push(start > 0 ? Buffer.from(bytes.subarray(start)) : bytes);
    this.#tailBytes += bytes.length - start;
    this.#droppedBytes += start - room;
    while (this.#tailBytes > HALF_BYTES) {
      const first = this.#tail.shift() ?? Buffer.alloc(0);
      const dropped = Math.min(first.length, this.#tailBytes - HALF_BYTES);
      if (dropped < first.length) this.#tail.unshift(first.subarray(dropped));
      this.#tailBytes -= dropped;
      this.#droppedBytes += dropped;
    }
  }

  text(): string {
    const gap = this.#droppedBytes > 0 ? [Buffer.from(`\n[${this.#droppedBytes} bytes left out]\n`)] : [];
    return Buffer.concat([...this.#head, ...gap, ...this.#tail]).toString();
  }
}
