// Keeps the start and the end of a stream of output, within a limit.

const HALF_BYTES = 512 * 1024;

export class Capture {
  readonly #head: Buffer[] = [];
  #headBytes = 0;
  readonly #tail: Buffer[] = [];
  #tailBytes = 0;
  #droppedBytes = 0;

  add(bytes: Buffer): void {
    if (bytes.length === 0) return;
    if (this.#headBytes < HALF_BYTES) {
      this.#head.push(bytes);
      this.#headBytes += bytes.length;
      return;
    }
    this.#tail.push(bytes);
    this.#tailBytes += bytes.length;
    while (this.#tailBytes > HALF_BYTES && this.#tail.length > 1) {
      const dropped = this.#tail.shift()?.length ?? 0;
      this.#tailBytes -= dropped;
      this.#droppedBytes += dropped;
    }
  }

  text(): string {
    const gap = this.#droppedBytes > 0 ? [Buffer.from(`\n[${this.#droppedBytes} bytes left out]\n`)] : [];
    return Buffer.concat([...this.#head, ...gap, ...this.#tail]).toString();
  }
}
